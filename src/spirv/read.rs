//! Reads SPIR-V: everything outside the functions, and then the functions that are wanted.

use super::scan::{Id, Outline, Scope, scan};
use super::{HEADER_WORDS, MAGIC, TOO_FEW};
use crate::error::{Error, Place, Result, require};
use crate::ir::{
    Directive, Entry, Flags, Function, FunctionId, Global, GlobalFlags, List, Location, LocationData, Module, Note,
    Type, Value, verify_directive, verify_global,
};
use crate::mem::{Arena, BitSet, Handle, Stack, Vec};
use crate::op::spv::opcode;
use crate::op::{Grammar, Slot, Slots};

const NOTES_PER_WORD: usize = 16;

impl<'a> Module<'a> {
    /// Reads a SPIR-V module of either byte order, and checks it. The module does not borrow `words`.
    ///
    /// A function that `entry` does not need has only its framing checked.
    pub fn read_spirv(arena: &'a Arena<'a>, words: &[u32], entry: Entry) -> Result<Self> {
        let mut swapped = Vec::new(arena.scratch());
        if words.first() == Some(&MAGIC.swap_bytes()) {
            swapped.reserve_exact(words.len())?;
            swapped.extend_mapped(words, u32::swap_bytes)?;
        }
        let words = if swapped.is_empty() { words } else { &swapped };
        let outline = scan(words, arena.scratch())?;
        let mut reader = Reader {
            module: Module::new(arena, words[1], words[2]),
            words,
            wanted: BitSet::new(arena.scratch(), outline.functions.len())?,
            unread: Stack::new(arena.scratch(), outline.functions.len())?,
            operands: Vec::with_capacity(arena.scratch(), 32)?,
            outline,
            scope: Scope::GLOBAL,
            location: Location::NONE,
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
    wanted: BitSet<'a, FunctionId>,
    unread: Stack<'a, FunctionId>,
    /// Those of the instruction at hand.
    pub operands: Vec<'a, Value>,
    /// The local values that may be used here.
    pub scope: Scope,
    pub location: Location,
}

impl Reader<'_, '_> {
    /// Every global gets its place before any is read, since ids may be used before they are declared.
    fn make_tables(&mut self) -> Result {
        let (outline, module) = (&self.outline, &mut self.module);
        // Passes add a few constants.
        let spare = 8 + outline.globals / 8;
        module.directives.reserve_exact(outline.directives)?;
        module.functions.reserve_exact(outline.functions.len())?;
        module.globals.reserve(outline.globals + spare, outline.string_bytes)?;
        module.globals.pool.reserve_exact(outline.operands + 3 * outline.lines + 2 * spare)?;
        module.globals.notes.reserve_exact(outline.notes)?;
        module.globals.locations.reserve_exact(outline.lines)?;
        let blank = Global::new(opcode::NOP, Type::NONE, List::EMPTY);
        for extent in outline.functions.iter() {
            module.globals.resize(extent.global as usize, blank)?;
            module.add_function(Type::NONE, Type::NONE)?;
        }
        Ok(module.globals.resize(outline.globals, blank)?)
    }

    fn read_globals(&mut self) -> Result {
        let (mut at, mut passed) = (HEADER_WORDS, 0);
        let mut directive_offsets = Vec::with_capacity(self.module.arena.scratch(), self.outline.directives)?;
        while let Some(&first) = self.words.get(at) {
            let (instruction, place) = (&self.words[at..at + (first >> 16) as usize], Place::Word(at as u32));
            if first as u16 == opcode::FUNCTION {
                self.read_function_head(FunctionId::new(passed), instruction).map_err(|error| error.at(place))?;
                at = self.outline.functions[passed].end as usize;
                passed += 1;
                continue;
            }
            self.read_global(instruction, passed > 0).map_err(|error| error.at(place))?;
            directive_offsets.resize(self.module.directives.len(), place)?;
            at += instruction.len();
        }
        for (&directive, &place) in self.module.directives.iter().zip(directive_offsets.iter()) {
            verify_directive(&self.module.globals, directive).map_err(|error| error.at(place))?;
        }
        self.module.verify_complete().map_err(|error| error.at(Place::Word(at as u32)))
    }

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

    #[inline]
    fn read_global(&mut self, instruction: &[u32], is_trailing: bool) -> Result {
        let opcode = instruction[0] as u16;
        let grammar = Grammar::of(opcode)?;
        if grammar.has_result() {
            return self.read_declaration(opcode, grammar, instruction, is_trailing);
        }
        match opcode {
            opcode::NOP => return Ok(()),
            opcode::LINE | opcode::NO_LINE => return self.read_line(instruction),
            _ if Note::is_opcode(opcode) => return self.read_note(opcode, grammar, instruction),
            opcode::GROUP_DECORATE | opcode::GROUP_MEMBER_DECORATE => return self.read_group(opcode, instruction),
            _ => {}
        }
        self.decode(grammar.slots(), &instruction[1..])?;
        match opcode {
            opcode::TYPE_FORWARD_POINTER => {
                let (globals, pointer) = (&mut self.module.globals, self.operands[0]);
                let may_be_pointer = globals.opcode(pointer) == opcode::NOP || globals.is_pointer(pointer);
                require(may_be_pointer, "a forward pointer is declared as something else")?;
                globals[pointer].flags |= GlobalFlags::FORWARD;
                Ok(())
            }
            _ if Directive::section(opcode).is_some() => {
                let operands = List::new(&mut self.module.globals.pool, &self.operands)?;
                self.module.add_directive(Directive { opcode, operands })
            }
            _ => Err(Error::invalid("opcode {} cannot stand outside a function").with(opcode.into())),
        }
    }

    fn read_declaration(&mut self, opcode: u16, grammar: Grammar, instruction: &[u32], is_trailing: bool) -> Result {
        let ty = if grammar.has_type() { self.value(instruction[1])? } else { Type::NONE };
        let (head, rest) = instruction.split_at(2 + usize::from(grammar.has_type()));
        let value = self.outline.ids[head[head.len() - 1] as usize].value;
        self.decode(grammar.slots(), rest)?;
        let globals = &mut self.module.globals;
        if opcode == opcode::DECORATION_GROUP {
            globals[value].opcode = opcode;
            return require(globals[value].flags.is_empty(), "a forward pointer is declared as something else");
        }
        let operands = List::new(&mut globals.pool, &self.operands)?;
        let global = &mut globals[value];
        (global.opcode, global.ty, global.operands, global.location) = (opcode, ty, operands, self.location);
        global.flags |= GlobalFlags::PINNED;
        global.flags.set(GlobalFlags::TRAILING, is_trailing && opcode::is_extended(opcode));
        verify_global(globals, value)?;
        globals.describe(value);
        Ok(())
    }

    #[inline]
    fn read_note(&mut self, opcode: u16, grammar: Grammar, instruction: &[u32]) -> Result {
        let target = *instruction.get(1).ok_or(TOO_FEW)?;
        let mut slots = grammar.slots();
        slots.expect()?;
        self.decode(slots, &instruction[2..])?;
        self.annotate(target, opcode)
    }

    /// Gives `target` the note that is in `operands`.
    #[inline]
    fn annotate(&mut self, target: u32, opcode: u16) -> Result {
        let id = self.id(target)?;
        let globals = &mut self.module.globals;
        let is_global = matches!(id.scope(), Scope::GLOBAL | Scope::FUNCTION);
        if !is_global
            && opcode == opcode::DECORATE
            && let Some(flag) = Flags::of_decoration(globals.word(self.operands[0]))
        {
            self.outline.ids[target as usize].add_flags(flag);
            return Ok(());
        }
        let operands = List::new(&mut globals.pool, &self.operands)?;
        if is_global {
            globals[id.value].notes = globals.add_note(globals[id.value].notes, opcode, operands)?;
        } else {
            self.outline.ids[target as usize].notes = globals.add_note(id.notes, opcode, operands)?;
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
        let is_group = self.module.globals.opcode(self.id(target)?.value) == opcode::DECORATION_GROUP;
        require(!is_group, "a decoration group is applied to a group")?;
        let mut next = self.module.globals[group].notes;
        while let Some(&note) = self.module.globals.notes.get(next) {
            next = note.next;
            if self.module.globals.notes.len() / NOTES_PER_WORD > self.words.len() {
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
            self.operands.clear();
            self.operands.extend(member.map(|member| self.module.globals.literal(member)).transpose()?)?;
            self.operands.extend_from_slice(self.module.globals.list(note.operands))?;
            self.annotate(target, opcode)?;
        }
        Ok(())
    }

    pub fn read_line(&mut self, instruction: &[u32]) -> Result {
        let outer = core::mem::replace(&mut self.scope, Scope::GLOBAL);
        self.decode(Grammar::of(instruction[0] as u16)?.slots(), &instruction[1..])?;
        self.scope = outer;
        let line = List::new(&mut self.module.globals.pool, &self.operands)?;
        self.move_to(LocationData { line, ..self.current_location() })
    }

    pub fn current_location(&self) -> LocationData {
        self.module.globals.locations.get(self.location).copied().unwrap_or_default()
    }

    pub fn move_to(&mut self, location: LocationData) -> Result {
        self.location = self.module.globals.add_location(location)?;
        Ok(())
    }

    fn read_functions(&mut self, entry: Entry) -> Result {
        let is_partial = self.module.select_entry(entry)?;
        let Self { module, wanted, unread, .. } = self;
        let mut want = |id| if wanted.insert(id) { unread.push(id) } else { Ok(()) };
        if is_partial {
            module.each_root(true, want)?
        } else {
            module.functions.keys().rev().try_for_each(&mut want)?
        }
        while let Some(id) = self.unread.pop() {
            let Function { global, signature, control, .. } = self.module.functions[id];
            let mut function = Function::new(self.module.arena.ir(), global, signature);
            function.control = control;
            self.read_function(id.index(), &mut function)?;
            self.module.functions[id] = function;
        }
        Ok(self.module.keep_functions(|id| self.wanted.contains(id)).map(|_| ())?)
    }

    #[inline(always)]
    pub fn id(&self, id: u32) -> Result<Id> {
        let found = self.outline.ids.get(id as usize).filter(|found| found.scope() != Scope::UNDEFINED);
        found.copied().ok_or(Error::invalid("id {} is used but never defined").with(id))
    }

    /// The value that an id operand names.
    #[inline(always)]
    pub fn value(&mut self, id: u32) -> Result<Value> {
        match self.outline.ids.get(id as usize) {
            Some(found) if found.scope() == self.scope || found.scope() == Scope::GLOBAL => Ok(found.value),
            _ => self.function_value(id),
        }
    }

    /// A function that another one names must be read too.
    #[cold]
    fn function_value(&mut self, id: u32) -> Result<Value> {
        let found = self.id(id)?;
        if found.scope().is_label() {
            return Err(Error::invalid("id {} is a label, where a value is needed").with(id));
        }
        let function = self.module.globals.function(found.value);
        let function = function.ok_or(Error::invalid("id {} is used outside the function that defines it").with(id))?;
        if self.scope != Scope::GLOBAL && self.wanted.insert(function) {
            self.unread.push(function)?;
        }
        Ok(found.value)
    }

    /// Decodes operands into `operands`, as the grammar says.
    #[inline]
    pub fn decode(&mut self, slots: Slots, words: &[u32]) -> Result {
        self.operands.clear();
        self.decode_more(slots, words)
    }

    pub fn decode_more(&mut self, mut slots: Slots, mut words: &[u32]) -> Result {
        while let [word, ref rest @ ..] = *words {
            let operand = match slots.expect()? {
                Slot::Id => self.value(word)?,
                Slot::String => {
                    let (string, length) = self.module.globals.add_packed_string(words)?;
                    self.operands.push(string)?;
                    words = &words[length..];
                    continue;
                }
                slot => {
                    self.module.globals.follow(&mut slots, slot, word, &self.operands)?;
                    self.module.globals.literal(word)?
                }
            };
            self.operands.push(operand)?;
            words = rest;
        }
        slots.finish()
    }
}
