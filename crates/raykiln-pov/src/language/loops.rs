//! `#while` and `#for`, and the early end of those that could only run to the limit.

use std::rc::Rc;

use hashbrown::HashSet;

use super::block::{Block, Loop};
use super::expression::{is_true, same};
use super::lexer::Cursor;
use super::{Result, Token, Value};
use crate::Parser;

/// Looking for a way out costs about one more round, so only a loop of this many is looked into.
const LONG: u32 = 1000;

/// All that some text could do, with that of every macro that it names.
#[derive(Default)]
struct Effects<'a> {
    reads: HashSet<&'a str>,
    writes: HashSet<&'a str>,
    /// Whether it may end a loop, or set names that it does not show.
    is_unsure: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn start_while(&mut self) -> Result<()> {
        self.go_round(Loop::While { condition: self.stream.cursor, rounds: 0 })
    }

    pub(super) fn start_for(&mut self) -> Result<()> {
        self.expect('(')?;
        let name = self.take_name()?;
        let [start, end] = self.list(Self::float)?;
        self.comma()?;
        let step = if self.peek()? == Token::Sign(')') { 1.0 } else { self.float()? };
        self.expect(')')?;
        if !is_true(step) {
            return Err(self.error("the step of a `#for` must not be 0"));
        }
        let rounds = (end - start) / step;
        if rounds >= LONG.into() {
            let (body, tokens) = self.body_effects()?;
            let least = rounds * tokens as f64;
            if least > self.stream.fuel as f64 && !self.may_set(&body, name) {
                return self.spend(least as usize);
            }
        }
        if self.count(name, start, end, step, self.stream.cursor) { Ok(()) } else { self.skip(&[]).map(drop) }
    }

    /// Goes back for another round, if there is one.
    pub(super) fn go_round(&mut self, latest: Loop<'a>) -> Result<()> {
        match latest {
            Loop::While { condition, rounds } => {
                self.stream.cursor = condition;
                if !is_true(self.condition()?) {
                    return self.skip(&[]).map(drop);
                }
                if rounds == LONG {
                    self.refuse_endless(condition)?;
                }
                self.stream
                    .blocks
                    .push(Block::Loop(Loop::While { condition, rounds: rounds.saturating_add(1) }));
            }
            Loop::For { name, end, step, body } => {
                let Some(Value::Terms(counter)) = self.names.get(name).map(|slot| slot.borrow().clone())
                else {
                    return Err(self.error(format_args!("the counter `{name}` is no longer a float")));
                };
                self.count(name, counter.values[0] + step, end, step, body);
            }
        }
        Ok(())
    }

    /// Sets a loop's counter, and goes round if that is not past the end.
    fn count(&mut self, name: &'a str, value: f64, end: f64, step: f64, body: Cursor<'a>) -> bool {
        self.names.assign(name, self.names.level(), true, Value::Terms(value.into()));
        let goes_round = (end - value) * step.signum() > 0.0 || same(value, end);
        if goes_round {
            self.stream.cursor = body;
            self.stream.blocks.push(Block::Loop(Loop::For { name, end, step, body }));
        }
        goes_round
    }

    /// Stops a `#while` whose body, which comes next, cannot change its condition.
    fn refuse_endless(&mut self, condition: Cursor<'a>) -> Result<()> {
        let mut test = Effects::default();
        self.gather(condition, self.stream.cursor.at, &mut test)?;
        let (mut all, _) = self.body_effects()?;
        all.is_unsure |=
            test.is_unsure || ["rand", "seed", "now", "version"].iter().any(|it| test.reads.contains(it));
        all.writes.extend(test.writes);
        // A function has the values that it was declared with, but may still draw a random number.
        let is_function =
            |name| self.names.get(name).is_some_and(|it| matches!(*it.borrow(), Value::Function(_)));
        if all.is_unsure || test.reads.iter().any(|name| self.may_set(&all, name) || is_function(name)) {
            return Ok(());
        }
        Err(self.error("this loop would pass every limit, since nothing in it changes its condition"))
    }

    /// A macro's parameter is another name for what was passed to it.
    fn may_set(&self, effects: &Effects, name: &str) -> bool {
        let is_alias = |other: &&str| {
            self.names.get(name).zip(self.names.get(other)).is_some_and(|(a, b)| Rc::ptr_eq(a, b))
        };
        let is_element = |name: &&str| self.names.element_behind(name).is_some();
        effects.is_unsure
            || effects.writes.contains(name)
            || effects.writes.iter().any(is_element)
            || effects.writes.iter().any(is_alias)
    }

    /// The effects of the text from here to its `#end`, and how many tokens that is.
    fn body_effects(&mut self) -> Result<(Effects<'a>, u64)> {
        let (opening, body, fuel, mut effects) =
            (self.stream.last, self.stream.cursor, self.stream.fuel, Effects::default());
        self.skip(&[])?;
        let tokens = fuel - self.stream.fuel;
        self.gather(body, self.stream.cursor.at, &mut effects)?;
        (self.stream.last, self.stream.cursor) = (opening, body);
        Ok((effects, tokens))
    }

    fn gather(&mut self, start: Cursor<'a>, end: usize, effects: &mut Effects<'a>) -> Result<()> {
        let (mut texts, mut parameters) = (vec![(start, end)], Vec::<&str>::new());
        while let Some((mut cursor, end)) = texts.pop() {
            let mut before = Token::End;
            while cursor.at < end {
                self.spend(1)?;
                let token = cursor.next()?.token;
                match (before, token) {
                    (
                        _,
                        Token::Directive("break" | "include" | "macro" | "read" | "fopen" | "error")
                        | Token::Word("trace"),
                    ) => effects.is_unsure = true,
                    (Token::Directive("declare" | "local" | "undef" | "fclose"), Token::Word(name)) => {
                        effects.is_unsure |= name == "deprecated";
                        effects.writes.insert(name);
                    }
                    (Token::Directive("for"), Token::Sign('(')) => {
                        if let Token::Word(name) = cursor.glance() {
                            effects.writes.insert(name);
                        }
                    }
                    (_, Token::Word(name)) => {
                        if effects.reads.insert(name)
                            && let Some(Value::Macro(called)) =
                                self.names.get(name).map(|slot| slot.borrow().clone())
                        {
                            texts.push((called.body, called.end));
                            parameters.extend(&called.parameters);
                        }
                    }
                    _ => {}
                }
                before = token;
            }
        }
        effects.is_unsure |= parameters.iter().any(|it| effects.writes.contains(it));
        Ok(())
    }
}
