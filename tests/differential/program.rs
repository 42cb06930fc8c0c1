//! Makes a random program: its globals, functions and blocks. `statements.rs` and `values.rs` fill them.
//!
//! A program is well defined by construction. Indices, shifts and divisors are brought into range, nothing is read
//! before it is written, every cycle counts or burns fuel, and each invocation writes only its own word: a hash of
//! all that it has *observed*, in order.

use std::collections::BTreeSet;

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use crate::assembler::{Assembler, Id, MAIN, Type, WORD, encode};
use crate::choices::Choices;

pub const INVOCATIONS: u32 = 8;
pub const INPUT_WORDS: u32 = 32;
/// How often an invocation may go round the cycles that have no counter, in all.
const FUEL: i64 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A valid compute shader. Its subgroup operations reveal who runs together.
    Compute,
    /// A valid fragment shader, which may discard.
    Fragment,
    /// A compute shader with gotos and without some or all merge instructions, so with no defined convergence.
    Unstructured,
}

pub struct Program {
    pub words: Vec<u32>,
    pub style: Style,
    /// What can be cut to make a smaller program from the same seed.
    pub parts: Vec<u64>,
}

/// A value or a pointer whose definition dominates the place that is being written.
#[derive(Clone, Copy, PartialEq)]
pub struct Item {
    pub key: u64,
    pub id: Id,
    /// For a pointer, what it points to.
    pub ty: Type,
    pub class: Option<StorageClass>,
    /// A local variable or a pointer parameter, which a call may be given.
    pub is_passable: bool,
    /// For a word, a number that a test on the way here has shown it to be below.
    pub limit: Option<u32>,
}

impl Item {
    pub fn value(key: u64, id: Id, ty: Type) -> Self {
        Self { key, id, ty, class: None, is_passable: false, limit: None }
    }
}

#[derive(Clone)]
pub struct Callee {
    pub key: u64,
    pub id: Id,
    pub result: Type,
    /// Each with whether it is passed by pointer.
    pub params: Vec<(Type, bool)>,
}

#[derive(Default)]
pub struct Block {
    pub label: Id,
    pub phis: Vec<Item>,
    /// Each predecessor's label, with a value for each phi.
    pub incoming: Vec<(Id, Vec<Id>)>,
    /// What dominates all the edges into it so far.
    pub scope: Option<Vec<Item>>,
    code: Vec<u32>,
}

/// The function that is being written.
#[derive(Default)]
pub struct Body {
    pub result: Option<Type>,
    pub has_merges: bool,
    pub blocks: Vec<Block>,
    order: Vec<usize>,
    /// `None` after a terminator.
    pub current: Option<usize>,
    variables: Vec<u32>,
    pub scope: Vec<Item>,
    pub lane: Id,
    /// Points to the invocation's word of the output.
    pub hash: Id,
}

pub struct Generator {
    pub choices: Choices,
    pub assembler: Assembler,
    pub style: Style,
    /// The few types that this program mostly uses, so that values find uses.
    pub palette: Vec<Type>,
    pub input: Id,
    output: Id,
    invocation: Option<Id>,
    fuel: Option<Id>,
    privates: Vec<Item>,
    pub callees: Vec<Callee>,
    pub body: Body,
}

pub fn generate(seed: u64, cut: &BTreeSet<u64>) -> Program {
    let (mut choices, mut assembler) = (Choices::new(seed, cut), Assembler::default());
    let style = match choices.below(8) {
        0 => Style::Fragment,
        1..=3 => Style::Unstructured,
        _ => Style::Compute,
    };
    let [input, output] = [0, 1].map(|binding| {
        let buffer = assembler.variable(StorageClass::StorageBuffer, Type::Block, None);
        assembler.decorate(buffer, Decoration::DescriptorSet, &[0]);
        assembler.decorate(buffer, Decoration::Binding, &[binding]);
        buffer
    });
    let invocation = (style != Style::Fragment).then(|| {
        let index = assembler.variable(StorageClass::Input, WORD, None);
        assembler.decorate(index, Decoration::BuiltIn, &[BuiltIn::LocalInvocationIndex as u32]);
        index
    });
    let palette = crate::values::palette(&mut choices);
    let (privates, callees, body) = Default::default();
    let mut generator = Generator {
        choices,
        assembler,
        style,
        palette,
        input,
        output,
        invocation,
        fuel: None,
        privates,
        callees,
        body,
    };
    generator.repeat(0, 3, Generator::private);
    generator.repeat(1, 3, Generator::callee);
    generator.function(&Callee { key: 0, id: MAIN, result: Type::Void, params: Vec::new() }, 3);
    let words = generator.assembler.finish(invocation.map(|_| INVOCATIONS), invocation.as_slice());
    Program { words, style, parts: generator.choices.parts }
}

impl Generator {
    /// Makes something that shrinking may cut.
    pub fn part<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = self.choices.enter()?;
        let made = make(self);
        self.choices.swap(outer);
        Some(made)
    }

    /// Makes something whose choices depend on `key` alone.
    pub fn keyed<T>(&mut self, key: u64, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.choices.swap(key);
        let made = make(self);
        self.choices.swap(outer);
        made
    }

    pub fn repeat(&mut self, least: u32, most: u32, mut make: impl FnMut(&mut Self)) {
        for _ in 0..least + self.choices.below(most - least + 1) {
            self.part(&mut make);
        }
    }

    fn private(&mut self) {
        let ty = self.any_type();
        let initializer = self.constant(ty);
        let id = self.assembler.variable(StorageClass::Private, ty, Some(initializer));
        self.privates.push(Item { class: Some(StorageClass::Private), ..Item::value(self.choices.next(), id, ty) });
    }

    fn callee(&mut self) {
        let result = if self.choices.one_in(4) { Type::Void } else { self.any_type() };
        let mut callee = Callee { key: self.choices.next(), id: self.assembler.id(), result, params: Vec::new() };
        self.repeat(0, 3, |this| {
            // Pointers to different types cannot alias.
            let param = (this.any_type(), this.choices.one_in(2));
            callee.params.push((param.0, param.1 && !callee.params.contains(&param)));
        });
        self.function(&callee, 2);
        self.callees.push(callee);
    }

    fn function(&mut self, callee: &Callee, depth: u32) {
        let has_merges = self.style != Style::Unstructured || self.choices.one_in(4);
        let result = Some(callee.result).filter(|&ty| ty != Type::Void);
        self.body = Body { result, has_merges, scope: self.privates.clone(), ..Body::default() };
        let (mut signature, mut params) = (vec![self.assembler.ty(callee.result)], Vec::new());
        for (index, &(ty, is_pointer)) in (1..).zip(&callee.params) {
            let (id, class) = (self.assembler.id(), is_pointer.then_some(StorageClass::Function));
            signature.push(if is_pointer {
                self.assembler.pointer(StorageClass::Function, ty)
            } else {
                self.assembler.ty(ty)
            });
            encode(&mut params, Op::FunctionParameter, &[signature[index], id]);
            self.body.scope.push(Item {
                class,
                is_passable: is_pointer,
                ..Item::value(callee.key ^ index as u64, id, ty)
            });
        }
        let entry = self.plain_block();
        self.body.blocks[entry].scope = Some(self.body.scope.clone());
        self.start(entry);
        self.body.lane = match self.invocation {
            Some(index) => self.emit(Op::Load, WORD, &[index]),
            None => self.word(0),
        };
        self.body.hash = self.buffer_word(self.output, self.body.lane);
        self.function_body(depth);

        let function_type = self.assembler.intern(Op::TypeFunction, None, &signature);
        encode(&mut self.assembler.functions, Op::Function, &[signature[0], callee.id, 0, function_type]);
        self.assembler.functions.extend(params);
        self.write_blocks();
    }

    fn write_blocks(&mut self) {
        let mut words = Vec::new();
        for &index in &self.body.order {
            let block = &self.body.blocks[index];
            encode(&mut words, Op::Label, &[block.label]);
            words.append(&mut self.body.variables);
            for (index, phi) in block.phis.iter().enumerate().filter(|_| !block.incoming.is_empty()) {
                let mut operands = vec![self.assembler.ty(phi.ty), phi.id];
                operands.extend(block.incoming.iter().flat_map(|(label, values)| [values[index], *label]));
                encode(&mut words, Op::Phi, &operands);
            }
            words.extend(&block.code);
        }
        encode(&mut words, Op::FunctionEnd, &[]);
        self.assembler.functions.extend(words);
    }

    pub fn plain_block(&mut self) -> usize {
        self.body.blocks.push(Block { label: self.assembler.id(), ..Block::default() });
        self.body.blocks.len() - 1
    }

    /// A block with some phis.
    pub fn join(&mut self) -> usize {
        let block = self.plain_block();
        // Mixing up two phis goes unseen by the verifier only if they have one type.
        let common = self.any_type();
        self.repeat(0, 2, |this| {
            let ty = if this.choices.one_in(3) { this.any_type() } else { common };
            this.add_phi(block, ty);
        });
        block
    }

    pub fn add_phi(&mut self, block: usize, ty: Type) -> Id {
        let phi = Item::value(self.choices.next(), self.assembler.id(), ty);
        self.body.blocks[block].phis.push(phi);
        phi.id
    }

    pub fn label(&self, block: usize) -> Id {
        self.body.blocks[block].label
    }

    /// Goes on in `block`, and returns whether anything leads there. If not, nothing is in scope.
    pub fn start(&mut self, block: usize) -> bool {
        let Block { scope, phis, .. } = &self.body.blocks[block];
        self.body.scope = scope.iter().flat_map(|scope| scope.iter().chain(phis)).copied().collect();
        self.body.current = Some(block);
        self.body.order.push(block);
        scope.is_some()
    }

    /// Goes on in a merge block, or leaves it empty if nothing leads there.
    pub fn start_merge(&mut self, block: usize) {
        if !self.start(block) {
            self.terminate(Op::Unreachable, &[]);
        }
    }

    /// Notes an edge from the current block, and returns the target's label. `last` is the value for its last phi.
    pub fn edge(&mut self, target: usize, last: Option<Id>) -> Id {
        let source = self.label(self.body.current.expect("an edge needs a source"));
        let (mut values, draw) = (Vec::new(), self.choices.next());
        for phi in self.body.blocks[target].phis.clone() {
            // Cutting one phi must not change the values of the others.
            values.push(self.keyed(draw ^ phi.key, |this| this.at_hand(phi.ty)));
        }
        if let Some((value, last)) = values.last_mut().zip(last) {
            *value = last;
        }
        let (block, scope) = (&mut self.body.blocks[target], &self.body.scope);
        if block.incoming.iter().all(|incoming| incoming.0 != source) {
            block.incoming.push((source, values));
        }
        block.scope.get_or_insert_with(|| scope.clone()).retain(|item| scope.contains(item));
        block.label
    }

    pub fn jump(&mut self, target: usize) {
        if self.body.current.is_some() {
            let label = self.edge(target, None);
            self.terminate(Op::Branch, &[label]);
        }
    }

    pub fn branch(&mut self, condition: Id, yes: usize, no: usize) {
        let operands = [condition, self.edge(yes, None), self.edge(no, None)];
        self.terminate(Op::BranchConditional, &operands);
    }

    pub fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.effect(op, operands);
        self.body.current = None;
    }

    /// An instruction without a result.
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        encode(&mut self.body.blocks[self.body.current.expect("an instruction needs a block")].code, op, operands);
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.assembler.ty(ty);
        self.emit_typed(op, ty, operands)
    }

    pub fn emit_typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.assembler.id();
        self.effect(op, &[&[ty, id], operands].concat());
        id
    }

    /// A new local variable, which is not in scope yet.
    pub fn local(&mut self, ty: Type, initializer: Option<Id>) -> Item {
        let (class, id) = (StorageClass::Function, self.assembler.id());
        let operands = [&[self.assembler.pointer(class, ty), id, class as u32], initializer.as_slice()].concat();
        encode(&mut self.body.variables, Op::Variable, &operands);
        Item { class: Some(class), is_passable: true, ..Item::value(self.choices.next(), id, ty) }
    }

    /// Brings a value into scope.
    pub fn define(&mut self, id: Id, ty: Type) {
        self.body.scope.push(Item::value(self.choices.next(), id, ty));
    }

    /// Brings a word into scope as an index that needs no clamp.
    pub fn define_below(&mut self, id: Id, limit: u32) {
        self.body.scope.push(Item { limit: Some(limit), ..Item::value(self.choices.next(), id, WORD) });
    }

    pub fn word(&mut self, value: u32) -> Id {
        self.assembler.integer(WORD, value.into())
    }

    pub fn buffer_word(&mut self, buffer: Id, index: Id) -> Id {
        let (ty, zero) = (self.assembler.pointer(StorageClass::StorageBuffer, WORD), self.word(0));
        self.emit_typed(Op::AccessChain, ty, &[buffer, zero, index])
    }

    /// Burns some fuel, and returns whether any is left.
    pub fn burn_fuel(&mut self) -> Id {
        let ty = Type::Signed(32);
        let [full, one, zero] = [FUEL, 1, 0].map(|amount| self.assembler.integer(ty, amount));
        let tank = *self.fuel.get_or_insert_with(|| self.assembler.variable(StorageClass::Private, ty, Some(full)));
        let before = self.emit(Op::Load, ty, &[tank]);
        let after = self.emit(Op::ISub, ty, &[before, one]);
        self.effect(Op::Store, &[tank, after]);
        self.emit(Op::SGreaterThan, Type::Bool, &[after, zero])
    }
}
