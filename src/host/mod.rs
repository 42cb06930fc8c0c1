//! A driver's own IR, seen through the traits of `graph` and `analysis`. Only `tepui-ffi` reaches it.

mod cfg;
mod forest;
mod plan;

pub use cfg::{CfgArrays, FlatCfg};
pub use forest::Forest;
pub use plan::{Plan, PlanComparison, PlanEdge, PlanStep};
