//! Finds the few rules that can match an instruction, from its operation and those of its arguments. The tables are
//! sets of rules, worked out when the crate is compiled.

use super::TOPICS;
use super::term::{Rule, Term};
use crate::{Alu, Body, Op, Value};

/// Arguments are told apart by operation, with three kinds more.
const ZERO: usize = Alu::ALL.len();
const NONZERO: usize = ZERO + 1;
const OTHER: usize = ZERO + 2;
const KINDS: usize = ZERO + 3;

const COUNT: usize = {
    let (mut count, mut topic) = (0, 0);
    while topic < TOPICS.len() {
        count += TOPICS[topic].len();
        topic += 1;
    }
    count
};

/// The rules for one operation are numbered from 0, so a word holds a set of them.
type RuleSet = u64;
type KindSet = u128;

pub(super) struct Index {
    /// Sorted by operation, and otherwise as written.
    pub rules: [Rule; COUNT],
    /// For each rule, the kinds that it needs among the arguments of the arguments.
    needs: [KindSet; COUNT],
    /// Where each operation's rules start.
    first: [usize; Alu::ALL.len() + 1],
    /// For each argument position and kind, one bit per rule: whether it accepts such an argument there.
    accepts: [[[u8; COUNT / 8 + size_of::<RuleSet>() + 1]; KINDS]; 3],
}

pub(super) static INDEX: Index = Index::new();

#[inline]
pub(super) fn candidates(body: &Body, alu: Alu, args: &[Value]) -> impl Iterator<Item = &'static Rule> + use<> {
    let (first, end) = (INDEX.first[alu as usize], INDEX.first[alu as usize + 1]);
    let accepting = |position: usize, arg: Value| {
        let bytes = INDEX.accepts[position][kind(body, arg)][first / 8..].first_chunk().expect("rows are padded");
        RuleSet::from_le_bytes(*bytes) >> (first % 8)
    };
    let mut set = accepting(0, args[0]);
    if let [a, b, ..] = *args {
        set &= accepting(1, b);
        if alu.is_commutative() {
            set |= accepting(0, b) & accepting(1, a);
        }
    }
    if let [_, _, c] = *args {
        set &= accepting(2, c);
    }
    set &= (1 << (end - first)) - 1;
    let needs_met =
        |&rule: &usize| INDEX.needs[first + rule] == 0 || INDEX.needs[first + rule] & !further_kinds(body, args) == 0;
    let kept = members(set).filter(needs_met).fold(0, |kept, rule| kept | 1 << rule);
    members(kept).map(move |rule| &INDEX.rules[first + rule])
}

fn members(mut set: RuleSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        next
    })
}

fn further_kinds(body: &Body, args: &[Value]) -> KindSet {
    args.iter().flat_map(|&arg| body.args(arg)).fold(0, |set, &further| set | 1 << kind(body, further))
}

#[inline]
fn kind(body: &Body, value: Value) -> usize {
    match body[value].op {
        Op::Alu(alu) => alu as usize,
        Op::Const(0) => ZERO,
        Op::Const(_) => NONZERO,
        _ => OTHER,
    }
}

const fn accepts(term: Term, kind: usize) -> bool {
    match term {
        Term::Any(_) => true,
        Term::Constant(_) => kind == ZERO || kind == NONZERO,
        Term::Integer(value) => kind == if value == 0 { ZERO } else { NONZERO },
        Term::Float(value) => kind == if value.to_bits() == 0 { ZERO } else { NONZERO },
        Term::Apply(alu, _) => kind == alu as usize,
        Term::Once(inner) => accepts(*inner, kind),
    }
}

/// The operations that a term has at this depth.
const fn operations_at(term: Term, depth: u32) -> KindSet {
    match term {
        Term::Once(inner) => operations_at(*inner, depth),
        Term::Apply(alu, _) if depth == 0 => 1 << alu as u32,
        Term::Apply(_, mut terms) => {
            let mut set = 0;
            while let [first, rest @ ..] = terms {
                set |= operations_at(*first, depth - 1);
                terms = rest;
            }
            set
        }
        _ => 0,
    }
}

impl Index {
    const fn new() -> Self {
        let mut index = Index { rules: [TOPICS[0][0]; COUNT], needs: [0; _], first: [0; _], accepts: [[[0; _]; _]; _] };
        let (mut alu, mut count) = (0, 0);
        while alu < Alu::ALL.len() {
            let mut topic = 0;
            while topic < TOPICS.len() {
                count = index.add_rules(alu, TOPICS[topic], count);
                topic += 1;
            }
            // A set is read from a byte boundary, which can cost it seven bits.
            assert!(count - index.first[alu] <= RuleSet::BITS as usize - 7, "too many rules for one operation");
            alu += 1;
            index.first[alu] = count;
        }
        index
    }

    /// Appends the rules for one operation to the `count` that there are, and returns the new count.
    const fn add_rules(&mut self, alu: usize, mut rules: &[Rule], mut count: usize) -> usize {
        while let [rule, rest @ ..] = rules {
            if let Term::Apply(root, terms) = rule.pattern
                && root as usize == alu
            {
                self.rules[count] = *rule;
                self.needs[count] = operations_at(rule.pattern, 2);
                let mut cell = 0;
                while cell < terms.len() * KINDS {
                    let (position, kind) = (cell / KINDS, cell % KINDS);
                    self.accepts[position][kind][count / 8] |= (accepts(terms[position], kind) as u8) << (count % 8);
                    cell += 1;
                }
                count += 1;
            }
            rules = rest;
        }
        count
    }
}
