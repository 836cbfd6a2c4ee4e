//! Declared functions. A body is kept as tokens, with its names looked up, and is read again for each call.

use std::cell::RefCell;
use std::rc::Rc;

use glam::DVec3;

use super::lexer::Lexeme;
use super::value::{Body, Function};
use super::{Result, Terms, Token, Value};
use crate::Parser;

/// A call in progress.
pub struct Replay<'a> {
    tokens: Rc<[(Lexeme<'a>, Option<Value<'a>>)]>,
    next: usize,
    arguments: Vec<f64>,
}

impl<'a> Replay<'a> {
    /// The next token, with its value in `named`. The last repeats.
    pub fn next(&mut self, named: &mut Value<'a>) -> Lexeme<'a> {
        let (lexeme, value) = &self.tokens[self.next];
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        match value {
            Some(Value::Parameter(index)) => {
                *named = Value::Terms(self.arguments.get(*index).copied().unwrap_or(0.0).into())
            }
            Some(value) => *named = value.clone(),
            None => {}
        }
        *lexeme
    }
}

impl<'a> Parser<'a> {
    pub(super) fn function(&mut self) -> Result<Value<'a>> {
        let mut parameters = vec![("x", 0), ("y", 1), ("z", 2), ("u", 0), ("v", 1)];
        if self.eat('(')? {
            parameters.clear();
            loop {
                match self.take_raw()? {
                    Token::Word(name) => parameters.push((name, parameters.len())),
                    Token::Sign(',') => {}
                    Token::Sign(')') => break,
                    _ => return Err(self.unexpected("a parameter or `)`")),
                }
            }
        }
        self.expect('{')?;
        let special = match self.stream.cursor.glance() {
            Token::Word("transform") => {
                self.take()?;
                Value::Function(Rc::new(Function {
                    body: Body::Transform(self.transform_block()?),
                    height: 1,
                }))
            }
            Token::Word("spline") => {
                self.take()?;
                Value::Spline(Rc::new(self.spline()?))
            }
            Token::Word(word @ ("pattern" | "pigment" | "internal")) => {
                self.take()?;
                return Err(self.lacks(format_args!("`{word}` in a `function`")));
            }
            _ => return self.formula(&parameters).map(|it| Value::Function(Rc::new(it))),
        };
        self.expect('}').map(|()| special)
    }

    fn formula(&mut self, parameters: &[(&'a str, usize)]) -> Result<Function<'a>> {
        self.names.enter();
        for &(name, index) in parameters {
            self.names.bind(name, usize::MAX, Rc::new(RefCell::new(Value::Parameter(index))));
        }
        let (braces, mut tokens) = (self.stream.braces, Vec::new());
        while self.stream.braces >= braces {
            let value = match self.take()? {
                Token::End => return Err(self.unexpected("`}`")),
                Token::Name(_) => Some(self.stream.named.clone()),
                _ => None,
            };
            self.hold_in(&mut tokens, (self.stream.last, value))?;
        }
        self.names.leave();
        let count = parameters.iter().map(|it| it.1 + 1).max().unwrap_or(0);
        let height = 1 + tokens.iter().filter_map(|it| it.1.as_ref()).map(Value::height).max().unwrap_or(0);
        Ok(Function { body: Body::Formula(count, tokens.into()), height })
    }

    pub(super) fn call_function(&mut self, function: &Function<'a>) -> Result<Terms> {
        match &function.body {
            Body::Transform(transform) => {
                Ok(transform.transform_point3(DVec3::from_slice(&self.floats(3..=3)?)).into())
            }
            Body::Formula(count, tokens) => {
                let (arguments, call, braces) =
                    (self.floats(*count..=*count)?, self.stream.last, self.stream.braces);
                self.stream.replays.push(Replay { tokens: Rc::clone(tokens), next: 0, arguments });
                let value = self.choice().and_then(|value| self.expect('}').map(|()| value));
                self.stream.replays.pop();
                (self.stream.last, self.stream.braces) = (call, braces);
                // The rest of the caller's expression cannot be skipped as a block can.
                Ok(value.map_err(|fault| fault.diagnostic)?)
            }
        }
    }
}
