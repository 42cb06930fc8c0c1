//! Edges whose targets are not known yet, with the values that they carry, and how they land.

use super::slots::{Slot, Slots, Way};
use crate::cause::{Cause, Result};
use crate::graph::Block;
use crate::ir::{Edge, Function, Globals, List, Value};
use crate::mem::{Region, Table, Vec, handle};

handle! {
    /// An edge in flight, and the head of a list of them.
    pub(super) struct Flight
}

#[derive(Clone, Copy)]
struct FlightData {
    edge: Edge,
    /// A run of `Flights::carried`.
    cargo: List,
    next: Flight,
}

/// What the edges that land together have in one slot.
#[derive(Clone, Copy)]
struct Tally {
    value: Value,
    count: u32,
    differs: bool,
    /// Which parameter takes it, if one does.
    param_index: Option<u32>,
}

const NO_TALLY: Tally = Tally { value: Value::NONE, count: 0, differs: false, param_index: None };

pub(super) struct Flights<'r, 'g, 'f> {
    pub globals: &'r mut Globals<'g>,
    pub function: &'r mut Function<'f>,
    slots: &'r Slots<'r>,
    flights: Table<'r, Flight, FlightData>,
    carried: Vec<'r, (Slot, Value)>,
    /// All `NO_TALLY` between calls.
    tallies: Table<'r, Slot, Tally>,
}

impl<'r, 'g, 'f> Flights<'r, 'g, 'f> {
    pub fn new(
        globals: &'r mut Globals<'g>,
        function: &'r mut Function<'f>,
        slots: &'r Slots<'r>,
        scratch: Region<'r>,
    ) -> Result<Self> {
        let flights = Table::with_capacity(scratch, function.edges.capacity())?;
        let tallies = Table::filled(scratch, slots.types.len(), NO_TALLY)?;
        Ok(Self { globals, function, slots, flights, carried: Vec::new(scratch), tallies })
    }

    /// Starts an edge of the input on its way, with its arguments in their slots.
    pub fn launch(&mut self, edge: Edge, way: Way) -> Result<Flight> {
        let (start, target) = (self.carried.len(), self.function[edge].to);
        for (&param, &argument) in self.function.params(target).iter().zip(self.function.args(edge)) {
            if self.slots.fixed_argument(target, param, way).is_none() {
                self.carried.push((self.slots.of(param), argument))?;
            }
        }
        let cargo = self.cargo_since(start)?;
        self.flights.add(FlightData { edge, cargo, next: Flight::NONE })
    }

    /// Adds a value to the flight that was launched last.
    pub fn load(&mut self, flight: Flight, slot: Slot, value: Value) -> Result {
        self.flights[flight].cargo.len += 1;
        self.carried.push((slot, value))
    }

    /// Gives `block` one more edge.
    pub fn depart(&mut self, block: Block, cargo: List) -> Result<Flight> {
        let edge = self.function.add_edge(block, Block::NONE, List::EMPTY)?;
        self.flights.add(FlightData { edge, cargo, next: Flight::NONE })
    }

    /// Ends `block` with a jump.
    pub fn jump(&mut self, block: Block, cargo: List) -> Result<Flight> {
        let edge = self.function.jump(block, Block::NONE, List::EMPTY)?;
        self.flights.add(FlightData { edge, cargo, next: Flight::NONE })
    }

    /// Puts a lone flight at the head of `list`.
    pub fn prepend(&mut self, flight: Flight, list: Flight) -> Flight {
        self.flights[flight].next = list;
        flight
    }

    /// A value for the selector or the label.
    pub fn constant(&mut self, number: u32) -> Result<Value> {
        self.globals.constant(self.slots.types[Slot::SELECTOR], number.into())
    }

    pub fn edge(&self, flight: Flight) -> Edge {
        self.flights[flight].edge
    }

    pub fn source(&self, flight: Flight) -> Block {
        self.function[self.edge(flight)].from
    }

    pub fn value_in(&self, cargo: List, slot: Slot) -> Result<Value> {
        let found = self.carried[cargo.range()].iter().find(|item| item.0 == slot);
        found.map(|item| item.1).ok_or(Cause::UnsetSelector)
    }

    /// Lands a list in a block of the input, whose parameters take their values from the slots.
    pub fn land(&mut self, list: Flight, block: Block, way: Way) -> Result {
        let (params, mut next) = (self.function[block].params, list);
        while let Some(&FlightData { edge, cargo, next: after }) = self.flights.get(next) {
            for &(slot, value) in &self.carried[cargo.range()] {
                self.tallies[slot].value = value;
            }
            self.aim(edge, block)?;
            for index in 0..params.len as usize {
                let param = self.function.list(params)[index];
                let fixed = self.slots.fixed_argument(block, param, way);
                let argument = fixed.or(self.tallies[self.slots.of(param)].value.some());
                self.function.args_mut(edge)[index] = argument.ok_or(Cause::LostArgument)?;
            }
            self.clear_tallies(cargo);
            next = after;
        }
        Ok(())
    }

    /// Lands a list in a new block, which gets a parameter for each slot whose values differ. Returns its cargo.
    pub fn merge(&mut self, list: Flight, block: Block) -> Result<List> {
        let first = self.flights[list];
        if first.next == Flight::NONE {
            self.aim(first.edge, block)?;
            return Ok(first.cargo);
        }
        let (start, mut next, mut count) = (self.carried.len(), list, 0);
        while let Some(&FlightData { cargo, next: after, .. }) = self.flights.get(next) {
            for at in cargo.range() {
                let (slot, value) = self.carried[at];
                let tally = &mut self.tallies[slot];
                if tally.count == 0 {
                    tally.value = value;
                    self.carried.push((slot, value))?;
                }
                tally.count += 1;
                tally.differs |= tally.value != value;
            }
            (next, count) = (after, count + 1);
        }
        let cargo = self.cargo_since(start)?;
        // An edge that lacks a slot may hold anything there, but a local value need not dominate it.
        self.add_params(block, cargo, |tally| tally.differs || tally.count < count && tally.value.is_local())?;
        self.pass_cargo(list, block, cargo)?;
        Ok(cargo)
    }

    /// Gives the header of an irreducible region its parameters. Returns them as cargo, for `pass_cargo`.
    pub fn dispatch_params(&mut self, header: Block) -> Result<List> {
        let start = self.carried.len();
        self.carried.push((Slot::LABEL, Value::NONE))?;
        self.carried.extend_mapped(&self.slots.dispatched, |slot| (slot, Value::NONE))?;
        let cargo = self.cargo_since(start)?;
        self.add_params(header, cargo, |_| true)?;
        Ok(cargo)
    }

    /// A copy of a dispatch header's cargo in which the label is the selector.
    pub fn label_as_selector(&mut self, cargo: List) -> Result<List> {
        let start = self.carried.len();
        for at in cargo.range() {
            let (slot, value) = self.carried[at];
            self.carried.push((if slot == Slot::LABEL { Slot::SELECTOR } else { slot }, value))?;
        }
        self.cargo_since(start)
    }

    /// Lands a list in a new block that has its parameters in `held`.
    pub fn pass_cargo(&mut self, list: Flight, block: Block, held: List) -> Result {
        for &(slot, value) in &self.carried[held.range()] {
            let param = self.function.nodes.get(value).filter(|node| node.block == block);
            self.tallies[slot].param_index = param.map(|node| node.param_index() as u32);
        }
        let mut next = list;
        while let Some(&FlightData { edge, cargo, next: after }) = self.flights.get(next) {
            self.aim(edge, block)?;
            self.function.args_mut(edge).fill(Value::NONE);
            for &(slot, value) in &self.carried[cargo.range()] {
                if let Some(index) = self.tallies[slot].param_index {
                    self.function.args_mut(edge)[index as usize] = value;
                }
            }
            for index in 0..self.function.args(edge).len() {
                if self.function.args(edge)[index] == Value::NONE {
                    let param = self.function.params(block)[index];
                    self.function.args_mut(edge)[index] = self.globals.undef(self.function[param].ty)?;
                }
            }
            next = after;
        }
        self.clear_tallies(held);
        Ok(())
    }

    fn add_params(&mut self, block: Block, cargo: List, is_needed: impl Fn(Tally) -> bool) -> Result {
        let start = self.function.pool.len();
        for (slot, value) in &mut self.carried[cargo.range()] {
            if is_needed(self.tallies[*slot]) {
                *value = self.function.create_param(block, self.slots.types[*slot])?;
                self.function.pool.push(*value)?;
            }
        }
        let params = List::since(&self.function.pool, start)?;
        self.function.set_params(block, params);
        Ok(())
    }

    /// Points an edge at `block`, with room for its arguments.
    fn aim(&mut self, edge: Edge, block: Block) -> Result {
        let (args, len) = (self.function[edge].args, self.function[block].params.len);
        self.function[edge].args =
            if len <= args.len { List { len, ..args } } else { self.function.lengthened(List::EMPTY, len)? };
        self.function[edge].to = block;
        Ok(())
    }

    fn clear_tallies(&mut self, cargo: List) {
        for &(slot, _) in &self.carried[cargo.range()] {
            self.tallies[slot] = NO_TALLY;
        }
    }

    fn cargo_since(&self, start: usize) -> Result<List> {
        let end = u32::try_from(self.carried.len()).map_err(|_| Cause::TooMuchCargo)?;
        Ok(List { start: start as u32, len: end - start as u32 })
    }
}
