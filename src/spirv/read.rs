//! Reads SPIR-V: everything outside the functions, and then the functions that are wanted.

use super::ids::Stamp;
use super::read_function::Body;
use super::scan::{Outline, scan};
use super::{HEADER_WORDS, MAGIC, TOO_FEW};
use crate::cause::Cause;
use crate::error::{Error, Place, Result, require};
use crate::ir::{
    Directive, Entry, Flags, FunctionId, Global, GlobalFlags, List, Location, LocationData, Module, Type, Value,
    check_global, verify_directive,
};
use crate::mem::{Arena, BitSet, Handle, Stack, Vec};
use crate::op::Grammar;
use crate::op::spv::opcode;

const NOTES_PER_WORD: usize = 16;
const NO_POINTER: &str = "a forward pointer is declared as something else";

impl<'a> Module<'a> {
    /// Reads a SPIR-V module of either byte order, and checks it. The module does not borrow `words`.
    ///
    /// A function that `entry` does not need has only its framing checked.
    #[inline(never)]
    pub fn read_spirv(arena: &'a Arena<'a>, words: &[u32], entry: Entry) -> Result<Self> {
        let mut swapped = Vec::new(arena.scratch());
        if words.first() == Some(&MAGIC.swap_bytes()) {
            swapped.reserve_exact(words.len())?;
            swapped.extend_mapped(words, u32::swap_bytes)?;
        }
        let words = if swapped.is_empty() { words } else { &swapped };
        let outline = scan(words, arena.scratch())?;
        let functions = outline.functions.len();
        let mut reader = Reader {
            module: Module::new(arena, words[1], words[2]),
            words,
            wanted: Wanted {
                all: BitSet::new(arena.scratch(), functions)?,
                unread: Stack::new(arena.scratch(), functions)?,
            },
            outline,
            stamp: Stamp::GLOBAL,
            location: Location::NONE,
            body: Body::new(arena),
        };
        reader.make_tables()?;
        reader.read_globals()?;
        reader.read_functions(entry)?;
        Ok(reader.module)
    }
}

pub(super) struct Reader<'a, 'w> {
    pub module: Module<'a>,
    pub words: &'w [u32],
    pub outline: Outline<'a>,
    pub wanted: Wanted<'a>,
    /// That of the block at hand.
    pub stamp: Stamp,
    pub location: Location,
    pub body: Body<'a>,
}

/// The functions that the module needs, as far as is known yet.
pub(super) struct Wanted<'a> {
    all: BitSet<'a, FunctionId>,
    unread: Stack<'a, FunctionId>,
}

impl Wanted<'_> {
    pub fn add(&mut self, id: FunctionId) -> Result<(), Cause> {
        if self.all.insert(id) { self.unread.push(id) } else { Ok(()) }
    }
}

impl Reader<'_, '_> {
    /// Every global gets its place before any is read, since ids may be used before they are declared.
    fn make_tables(&mut self) -> Result {
        let (Outline { counts, functions, .. }, module) = (&self.outline, &mut self.module);
        // Passes add a few constants.
        let spare = 8 + counts.globals / 8;
        module.directives.reserve_exact(counts.directives)?;
        module.functions.reserve_exact(functions.len())?;
        module.globals.reserve(counts.globals + spare, 4 * counts.string_words)?;
        module.globals.pool.reserve_exact(counts.operands + 3 * counts.lines + 2 * spare)?;
        module.globals.notes.reserve_exact(counts.notes)?;
        module.globals.locations.reserve_exact(counts.lines)?;
        let blank = Global::new(opcode::NOP, Type::NONE, List::EMPTY);
        for extent in functions.iter() {
            module.globals.resize(extent.global as usize, blank)?;
            module.add_function(Type::NONE, Type::NONE)?;
        }
        Ok(module.globals.resize(counts.globals, blank)?)
    }

    #[inline(never)]
    fn read_globals(&mut self) -> Result {
        let (mut rest, mut passed) = (&self.words[HEADER_WORDS..], 0);
        let mut directive_offsets = Vec::with_capacity(self.module.arena.scratch(), self.outline.counts.directives)?;
        while let [first, ..] = *rest {
            let (instruction, words);
            ((instruction, rest), words) = (rest.split_at((first >> 16) as usize), self.words);
            let at = move || (words.len() - rest.len() - instruction.len()) as u32;
            let place = move |error: Error| error.at(Place::Word(at()));
            // The commonest have arms of their own only so that the compiler can specialize what they call.
            match first as u16 {
                opcode::NAME => self.read_note(opcode::NAME, instruction),
                opcode::MEMBER_NAME => self.read_note(opcode::MEMBER_NAME, instruction),
                opcode::DECORATE => self.read_note(opcode::DECORATE, instruction),
                opcode::MEMBER_DECORATE => self.read_note(opcode::MEMBER_DECORATE, instruction),
                opcode::TYPE_POINTER => self.read_declaration(opcode::TYPE_POINTER, instruction, false),
                opcode::CONSTANT => self.read_declaration(opcode::CONSTANT, instruction, false),
                opcode::CONSTANT_COMPOSITE => self.read_declaration(opcode::CONSTANT_COMPOSITE, instruction, false),
                opcode::VARIABLE => self.read_declaration(opcode::VARIABLE, instruction, false),
                opcode::FUNCTION => {
                    rest = &words[self.outline.functions[passed].end as usize..];
                    passed += 1;
                    self.read_function_head(FunctionId::new(passed - 1), instruction)
                }
                opcode => self
                    .read_global(opcode, instruction, passed > 0)
                    .and_then(|()| Ok(directive_offsets.resize(self.module.directives.len(), at())?)),
            }
            .map_err(place)?;
        }
        for (&directive, &at) in self.module.directives.iter().zip(directive_offsets.iter()) {
            verify_directive(&self.module.globals, directive).map_err(|error| error.at(Place::Word(at)))?;
        }
        self.module.verify_complete().map_err(|error| error.at(Place::Word(self.words.len() as u32)))
    }

    #[inline(never)]
    fn read_function_head(&mut self, id: FunctionId, instruction: &[u32]) -> Result {
        let &[_, result, _, control, signature] = instruction else {
            return Err(Error::invalid("OpFunction has the wrong number of operands"));
        };
        let (result, signature) = (self.value(result)?, self.value(signature)?);
        let (globals, function) = (&mut self.module.globals, &mut self.module.functions[id]);
        let fits = globals.opcode(signature) == opcode::TYPE_FUNCTION && globals.operands(signature)[0] == result;
        require(fits, "a function needs a function type that returns its result type")?;
        (function.signature, function.control) = (signature, control);
        globals[function.global].ty = result;
        globals[function.global].location = core::mem::replace(&mut self.location, Location::NONE);
        Ok(())
    }

    #[inline(never)]
    fn read_global(&mut self, opcode: u16, instruction: &[u32], is_trailing: bool) -> Result {
        match opcode {
            _ if Grammar::of(opcode)?.has_result() => self.read_declaration(opcode, instruction, is_trailing),
            _ if opcode::is_note(opcode) => self.read_note(opcode, instruction),
            opcode::NOP => Ok(()),
            opcode::LINE | opcode::NO_LINE => self.read_line(instruction),
            opcode::GROUP_DECORATE | opcode::GROUP_MEMBER_DECORATE => self.read_group(opcode, instruction),
            _ => self.read_directive(opcode, instruction),
        }
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn read_declaration(&mut self, opcode: u16, instruction: &[u32], is_trailing: bool) -> Result {
        let grammar = Grammar::of(opcode)?;
        let (ty, result, words) = match *instruction {
            [_, ty, result, ref words @ ..] if grammar.has_type() => (self.value(ty)?, result, words),
            [_, result, ref words @ ..] => (Type::NONE, result, words),
            _ => return Err(TOO_FEW),
        };
        let operands = self.decode(opcode, words)?;
        let (globals, value) = (&mut self.module.globals, self.outline.ids.result(result).value);
        let global = &mut globals[value];
        global.opcode = opcode;
        if opcode == opcode::DECORATION_GROUP {
            return require(global.flags.is_empty(), NO_POINTER);
        }
        (global.ty, global.operands, global.location) = (ty, operands, self.location);
        global.flags |= GlobalFlags::PINNED;
        if is_trailing && opcode::is_extended(opcode) {
            global.flags |= GlobalFlags::TRAILING;
        }
        let global = *global;
        check_global(globals, value, global, grammar)?;
        globals.describe_as(value, global, grammar.is_type());
        Ok(())
    }

    /// Also reads a forward pointer.
    #[inline(never)]
    fn read_directive(&mut self, opcode: u16, instruction: &[u32]) -> Result {
        let start = self.module.globals.pool.len();
        self.decode_stepwise(opcode, &instruction[1..])?;
        let globals = &mut self.module.globals;
        if opcode == opcode::TYPE_FORWARD_POINTER {
            let pointer = globals.pool[start];
            require(globals.opcode(pointer) == opcode::NOP || globals.is_pointer(pointer), NO_POINTER)?;
            globals[pointer].flags |= GlobalFlags::FORWARD;
            return Ok(());
        }
        Directive::section(opcode)
            .ok_or(Error::invalid("opcode {} cannot stand outside a function").with(opcode.into()))?;
        let operands = List::since(&globals.pool, start)?;
        self.module.add_directive(Directive { opcode, operands })
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn read_note(&mut self, opcode: u16, instruction: &[u32]) -> Result {
        let [_, target, ref words @ ..] = *instruction else { return Err(TOO_FEW) };
        let operands = self.decode(opcode, words)?;
        self.annotate(target, opcode, operands)
    }

    /// Gives `target` a note, whose operands end the pool.
    #[cfg_attr(not(for_size), inline(always))]
    fn annotate(&mut self, target: u32, opcode: u16, operands: List) -> Result {
        let (id, globals) = (self.outline.ids.get(target)?, &mut self.module.globals);
        if id.value.is_global() {
            globals[id.value].notes = globals.add_note(globals[id.value].notes, opcode, operands)?;
        } else if opcode == opcode::DECORATE
            && let Some(flag) = Flags::of_decoration(globals.word(globals.pool[operands.start as usize]))
        {
            id.add_flags(flag);
            globals.pool.truncate(operands.start as usize);
        } else {
            id.notes = globals.add_note(id.notes, opcode, operands)?;
        }
        Ok(())
    }

    fn read_group(&mut self, opcode: u16, instruction: &[u32]) -> Result {
        let group = self.value(*instruction.get(1).ok_or(TOO_FEW)?)?;
        require(
            self.module.globals.opcode(group) == opcode::DECORATION_GROUP,
            "an operand must be a decoration group",
        )?;
        let mut targets = instruction[2..].chunks_exact(if opcode == opcode::GROUP_DECORATE { 1 } else { 2 });
        targets.try_for_each(|target| self.apply_group(group, target[0], target.get(1).copied()))?;
        if targets.remainder().is_empty() { Ok(()) } else { Err(TOO_FEW) }
    }

    /// Copies the decorations of a group.
    fn apply_group(&mut self, group: Value, target: u32, member: Option<u32>) -> Result {
        let is_group = self.module.globals.opcode(self.outline.ids.get(target)?.value) == opcode::DECORATION_GROUP;
        require(!is_group, "a decoration group is applied to a group")?;
        let mut next = self.module.globals[group].notes;
        while let Some(&note) = self.module.globals.notes.get(next) {
            let globals = &mut self.module.globals;
            next = note.next;
            if globals.notes.len() / NOTES_PER_WORD > self.words.len() {
                return Err(Error::limit("decoration groups make over {} decorations for each word")
                    .with(NOTES_PER_WORD as u32));
            }
            let opcode = match (note.opcode, member) {
                (opcode::DECORATE | opcode::DECORATE_ID | opcode::DECORATE_STRING, None) => note.opcode,
                (opcode::DECORATE, _) => opcode::MEMBER_DECORATE,
                (opcode::DECORATE_ID, _) => opcode::MEMBER_DECORATE_ID,
                (opcode::DECORATE_STRING, _) => opcode::MEMBER_DECORATE_STRING,
                _ => continue,
            };
            let start = globals.pool.len();
            if let Some(member) = member {
                globals.literal(member).and_then(|member| globals.pool.push(member))?;
            }
            note.operands.range().try_for_each(|at| globals.pool.push(globals.pool[at]))?;
            let operands = List::since(&globals.pool, start)?;
            self.annotate(target, opcode, operands)?;
        }
        Ok(())
    }

    pub fn read_line(&mut self, instruction: &[u32]) -> Result {
        let line = self.decode_location(None, instruction[0] as u16, &instruction[1..])?;
        self.move_to(LocationData { line, ..self.current_location() })
    }

    /// A location outlives the values of its function, so it may name only globals.
    pub fn decode_location(&mut self, ty: Option<u32>, opcode: u16, words: &[u32]) -> Result<List> {
        let (start, outer) = (self.module.globals.pool.len(), core::mem::replace(&mut self.stamp, Stamp::GLOBAL));
        if let Some(ty) = ty {
            let ty = self.value(ty)?;
            self.module.globals.pool.push(ty)?;
        }
        self.decode_stepwise(opcode, words)?;
        self.stamp = outer;
        Ok(List::since(&self.module.globals.pool, start)?)
    }

    pub fn current_location(&self) -> LocationData {
        self.module.globals.locations.get(self.location).copied().unwrap_or_default()
    }

    pub fn move_to(&mut self, location: LocationData) -> Result {
        self.location = self.module.globals.add_location(location)?;
        Ok(())
    }

    fn read_functions(&mut self, entry: Entry) -> Result {
        let Self { module, wanted, .. } = self;
        if module.select_entry(entry)? {
            module.each_root(true, |id| wanted.add(id))?;
        } else {
            module.functions.keys().rev().try_for_each(|id| wanted.add(id))?;
        }
        while let Some(id) = self.wanted.unread.pop() {
            self.read_function(id)?;
        }
        Ok(self.module.keep_functions(|id| self.wanted.all.contains(id)).map(|_| ())?)
    }
}
