//! What stands for each lane in a graph: its node, or a fact.
//!
//! Most values are only ever asked for their first lane, so that has a dense table. A value's other lanes are added
//! when one of them is first wanted. An IR that numbers its values as it goes makes the table grow.

use core::ops::{Index, IndexMut};

use super::node::Input;
use super::{Lane, Ssa};
use crate::cause::{Cause, Result, require};
use crate::mem::{Region, Vec};

// No node has so high a number.
const ELSEWHERE: u32 = 1 << 29;
const LAST: u32 = 2 * ELSEWHERE - 1;
pub(super) const VACANT: Input = Input(LAST);

pub(super) struct Slots<'a> {
    /// For each value, its first lane. Once another is asked for, it is instead the place of the first in `others`.
    firsts: Vec<'a, Input>,
    others: Vec<'a, Input>,
}

/// A value's number, or `ELSEWHERE` and an index into `others`.
#[derive(Clone, Copy)]
pub(super) struct Place(u32);

impl<'a> Slots<'a> {
    pub fn new(region: Region<'a>) -> Self {
        Self { firsts: Vec::new(region), others: Vec::new(region) }
    }

    pub fn reserve(&mut self, others: usize) -> Result {
        self.others.reserve_exact(others)
    }

    pub fn clear(&mut self) {
        self.firsts.clear();
        self.others.clear();
    }

    /// The answer, if the lane has been looked up.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn known(&self, lane: Lane) -> Option<Input> {
        let found = match *self.firsts.get(lane.value as usize)? {
            Input(first @ ELSEWHERE..LAST) => {
                *self.others.get((first - ELSEWHERE) as usize + usize::from(lane.component))?
            }
            first if lane.component == 0 => first,
            _ => return None,
        };
        (found.0 < ELSEWHERE || found.as_fact().is_some()).then_some(found)
    }

    /// Whether it is a first lane that has an empty slot in the dense table.
    #[cfg_attr(not(for_size), inline(always))]
    pub fn is_vacant_first(&self, lane: Lane) -> bool {
        lane.component == 0 && self.firsts.get(lane.value as usize) == Some(&VACANT)
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn set_first(&mut self, lane: Lane, found: Input) {
        self.firsts[lane.value as usize] = found;
    }

    #[cfg_attr(not(for_size), inline(always))]
    pub fn place(&mut self, ssa: &impl Ssa, lane: Lane) -> Result<Place> {
        match self.firsts.get(lane.value as usize) {
            Some(first) if (ELSEWHERE..LAST).contains(&first.0) => {
                let place = first.0 + u32::from(lane.component);
                require(((place - ELSEWHERE) as usize) < self.others.len(), Cause::NoSuchLane).map(|()| Place(place))
            }
            Some(_) if lane.component == 0 => Ok(Place(lane.value)),
            _ => self.make_place(ssa, lane),
        }
    }

    #[inline(never)]
    fn make_place(&mut self, ssa: &impl Ssa, lane: Lane) -> Result<Place> {
        let (count, start) = (ssa.value_count(), self.others.len());
        if count > Lane::MOST_VALUES || start + 2 * Lane::MOST_PER_VALUE > ELSEWHERE as usize {
            return Err(Cause::TooManyLanes);
        }
        require((lane.value as usize) < count, Cause::NoSuchLane)?;
        self.firsts.resize(count, VACANT)?;
        if lane.component == 0 {
            return Ok(Place(lane.value));
        }
        let (lanes, place) = (ssa.lane_count(lane.value), ELSEWHERE | start as u32);
        require((usize::from(lane.component) + 1..=Lane::MOST_PER_VALUE).contains(&lanes), Cause::NoSuchLane)?;
        self.others.resize(start + lanes, VACANT)?;
        self.others[start] = core::mem::replace(&mut self.firsts[lane.value as usize], Input(place));
        Ok(Place(place + u32::from(lane.component)))
    }
}

impl Index<Place> for Slots<'_> {
    type Output = Input;

    #[cfg_attr(not(for_size), inline(always))]
    fn index(&self, Place(place): Place) -> &Input {
        if place < ELSEWHERE { &self.firsts[place as usize] } else { &self.others[(place - ELSEWHERE) as usize] }
    }
}

impl IndexMut<Place> for Slots<'_> {
    #[cfg_attr(not(for_size), inline(always))]
    fn index_mut(&mut self, Place(place): Place) -> &mut Input {
        if place < ELSEWHERE {
            &mut self.firsts[place as usize]
        } else {
            &mut self.others[(place - ELSEWHERE) as usize]
        }
    }
}
