//! The directives that steer reading.

use std::rc::Rc;

use super::expression::{is_true, same};
use super::lexer::Cursor;
use super::value::Macro;
use super::{Result, Token, Value};
use crate::{Parser, limits};

/// Something that an `#end`, or the end of a file, will close.
pub enum Block<'a> {
    If,
    Switch,
    /// Where its condition is, and the count of changes when that last held.
    While(Cursor<'a>, u64),
    For {
        name: &'a str,
        end: f64,
        step: f64,
        body: Cursor<'a>,
    },
    /// Where to go back to.
    Call(Cursor<'a>),
    Include(Cursor<'a>),
}

impl<'a> Parser<'a> {
    pub(super) fn directive(&mut self, word: &'a str) -> Result<()> {
        match word {
            "declare" | "local" => self.declare(word == "local")?,
            "undef" => {
                let name = self.take_name()?;
                self.stream.changes += 1;
                self.names.remove(name);
            }
            "if" | "ifdef" | "ifndef" => self.branch(word)?,
            "else" | "elseif" | "case" | "range" => match (self.stream.blocks.last(), word) {
                (Some(Block::If), "else" | "elseif") => self.leave_block()?,
                // A clause with no `#break` runs on into the next.
                (Some(Block::Switch), "else") => {}
                (Some(Block::Switch), "case" | "range") => _ = self.clause_holds(word, 0.0)?,
                _ => return Err(self.error(format_args!("this `#{word}` belongs to nothing"))),
            },
            "switch" => self.switch()?,
            "break" => {
                while matches!(self.stream.blocks.last(), Some(Block::If)) {
                    self.leave_block()?;
                }
                self.leave_block()?;
            }
            "while" => self.repeat_while(None)?,
            "for" => self.start_for()?,
            "end" => self.end()?,
            "macro" => self.define_macro()?,
            "include" => self.include()?,
            "fopen" => self.open_file()?,
            "read" => self.read_file()?,
            "fclose" => {
                let name = self.take_name()?;
                self.names.remove(name);
            }
            "write" => return Err(self.lacks("`#write`: a scene never writes a file")),
            "version" => {
                self.globals.is_version_given = true;
                self.globals.version = self.guarded(self.barrier_here(), |parser| {
                    let version = parser.float()?;
                    parser.eat(';').map(|_| version)
                })?;
            }
            "default" => self.defaults()?,
            "error" | "warning" => {
                let (directive, message) = (self.stream.last, self.string()?);
                self.stream.last = directive;
                if word == "error" {
                    return Err(self.error(message.trim()));
                }
                self.warn(message.trim());
            }
            "debug" => {
                let message = self.string()?;
                if self.files.journal.printed.len() < limits::STRING {
                    self.files.journal.printed += &message;
                }
            }
            "" => {}
            "render" | "statistics" => _ = self.string()?,
            _ => return Err(self.error(format_args!("there is no directive `#{word}`"))),
        }
        Ok(())
    }

    fn condition(&mut self) -> Result<f64> {
        self.expect('(')?;
        let value = self.choice()?.values[0];
        self.expect(')').map(|()| value)
    }

    /// Drops text up to the `#end` of the current block, or to one of its `clauses`. Returns which.
    fn skip(&mut self, clauses: &[&str]) -> Result<&'a str> {
        let (opening, mut depth) = (self.stream.last, 0_usize);
        loop {
            match self.take_raw()? {
                Token::Directive("if" | "ifdef" | "ifndef" | "switch" | "while" | "for" | "macro") => {
                    depth += 1
                }
                Token::Directive(word) if depth == 0 && (word == "end" || clauses.contains(&word)) => {
                    return Ok(word);
                }
                Token::Directive("end") => depth -= 1,
                Token::End => return Err(opening.error("this has no `#end`")),
                _ => {}
            }
        }
    }

    fn leave_block(&mut self) -> Result<()> {
        match self.stream.blocks.pop() {
            Some(Block::Call(back)) => {
                self.stream.cursor = back;
                self.names.leave();
                Ok(())
            }
            None | Some(Block::Include(_)) => Err(self.error("this has nothing to end")),
            Some(_) => self.skip(&[]).map(drop),
        }
    }

    fn branch(&mut self, mut word: &'a str) -> Result<()> {
        loop {
            let holds = match word {
                "end" => return Ok(()),
                "else" => true,
                "ifdef" | "ifndef" => self.is_defined()? == (word == "ifdef"),
                _ => is_true(self.condition()?),
            };
            if holds {
                self.stream.blocks.push(Block::If);
                return Ok(());
            }
            word = self.skip(&["else", "elseif"])?;
        }
    }

    fn switch(&mut self) -> Result<()> {
        let value = self.condition()?;
        loop {
            match self.skip(&["case", "range", "else"])? {
                "end" => return Ok(()),
                word if word == "else" || self.clause_holds(word, value)? => break,
                _ => {}
            }
        }
        self.stream.blocks.push(Block::Switch);
        Ok(())
    }

    fn clause_holds(&mut self, word: &str, value: f64) -> Result<bool> {
        if word == "case" {
            return Ok(same(self.condition()?, value));
        }
        let bounds = self.floats(2..=2)?;
        Ok((bounds[0]..=bounds[1]).contains(&value))
    }

    fn repeat_while(&mut self, changes_before: Option<u64>) -> Result<()> {
        let (condition, changes) = (self.stream.cursor, self.stream.changes);
        if !is_true(self.condition()?) {
            return self.skip(&[]).map(drop);
        }
        if changes_before == Some(self.stream.changes) {
            return Err(self.error("this loop would pass every limit, since nothing in it changes"));
        }
        self.stream.blocks.push(Block::While(condition, changes));
        Ok(())
    }

    fn start_for(&mut self) -> Result<()> {
        self.expect('(')?;
        let name = self.take_name()?;
        let [start, end] = self.list(Self::float)?;
        self.comma()?;
        let step = if self.peek()? == Token::Sign(')') { 1.0 } else { self.float()? };
        self.expect(')')?;
        if !is_true(step) {
            return Err(self.error("the step of a `#for` must not be 0"));
        }
        self.refuse_hopeless_loop(name, (end - start) / step)?;
        if self.count(name, start, end, step, self.stream.cursor) { Ok(()) } else { self.skip(&[]).map(drop) }
    }

    /// Stops at once a `#for` that has no way out, and whose own text would pass the limit.
    fn refuse_hopeless_loop(&mut self, counter: &str, rounds: f64) -> Result<()> {
        // Looking at the body costs one more round.
        if rounds < 1000.0 {
            return Ok(());
        }
        let (opening, body, fuel) = (self.stream.last, self.stream.cursor, self.stream.fuel);
        self.skip(&[])?;
        let (text, tokens) = (&body.file.text[body.at..self.stream.cursor.at], fuel - self.stream.fuel);
        (self.stream.last, self.stream.cursor, self.stream.fuel) = (opening, body, fuel);
        let words: Vec<_> =
            text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).collect();
        let may_leave = words.contains(&"break")
            || words.windows(2).any(|it| matches!(it[0], "declare" | "local") && it[1] == counter);
        let least = rounds * tokens as f64;
        if may_leave || least <= fuel as f64 { Ok(()) } else { self.spend(least as usize) }
    }

    /// Sets a loop's counter, and goes round if that is not past the end.
    fn count(&mut self, name: &'a str, value: f64, end: f64, step: f64, body: Cursor<'a>) -> bool {
        self.names.assign(name, self.names.level(), true, Value::Terms(value.into()));
        let goes_round = (end - value) * step.signum() > 0.0 || same(value, end);
        if goes_round {
            self.stream.cursor = body;
            self.stream.blocks.push(Block::For { name, end, step, body });
        }
        goes_round
    }

    fn end(&mut self) -> Result<()> {
        match self.stream.blocks.pop_if(|it| !matches!(it, Block::Call(_) | Block::Include(_))) {
            None => self.leave_block()?,
            Some(Block::While(condition, changes)) => {
                self.stream.cursor = condition;
                self.repeat_while(Some(changes))?;
            }
            Some(Block::For { name, end, step, body }) => {
                let Some(Value::Terms(counter)) = self.names.get(name).map(|slot| slot.borrow().clone())
                else {
                    return Err(self.error(format_args!("the counter `{name}` is no longer a float")));
                };
                self.count(name, counter.values[0] + step, end, step, body);
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn define_macro(&mut self) -> Result<()> {
        let (name, mut parameters) = (self.take_name()?, Vec::new());
        if self.take_raw()? != Token::Sign('(') {
            return Err(self.unexpected("`(`"));
        }
        loop {
            match self.take_raw()? {
                Token::Word(parameter) => parameters.push(parameter),
                Token::Sign(',') => {}
                Token::Sign(')') => break,
                _ => return Err(self.unexpected("a parameter or `)`")),
            }
        }
        let body = self.stream.cursor;
        self.skip(&[])?;
        self.names.assign(name, 0, false, Value::Macro(Rc::new(Macro { parameters, body })));
        Ok(())
    }
}
