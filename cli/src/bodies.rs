//! Pairs the two ways in which the library names a function: for the reader, and for the analyses.

use tepui::{EventKind, Module, View};

/// A function that has blocks.
pub struct Body<'m> {
    /// What `Module::facts` takes.
    pub function: u32,
    pub view: View<'m>,
}

pub fn bodies<'m>(module: &'m Module) -> tepui::Result<Vec<Body<'m>>> {
    let mut views = Vec::new();
    module.view(None)?.walk(|event| {
        if event.kind == EventKind::Function {
            let (view, mut has_blocks) = (module.view(Some(event.item))?, false);
            view.walk(|event| {
                has_blocks |= event.kind == EventKind::Block;
                Ok(())
            })?;
            views.extend(has_blocks.then_some(view));
        }
        Ok(())
    })?;
    Ok(module.defined_functions().zip(views).map(|(function, view)| Body { function, view }).collect())
}
