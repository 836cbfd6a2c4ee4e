//! Expressions of floats and vectors. Comparisons need parentheses, since `<` and `>` also enclose vectors.

use std::ops::RangeInclusive;

use glam::DVec3;
use raykiln_scene::limits::COORDINATE;

use super::{Result, Terms, Token, Value};
use crate::Parser;

/// What division by zero gives.
const HUGE: f64 = 1e17;

pub fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-10
}

pub fn is_true(value: f64) -> bool {
    !same(value, 0.0)
}

impl<'a> Parser<'a> {
    /// Whether an expression or a colour comes next.
    pub fn starts_terms(&mut self) -> Result<bool> {
        Ok(match self.peek()? {
            Token::Number(_) | Token::Sign('<' | '(' | '-' | '+' | '!') => true,
            Token::Name(_) => {
                matches!(self.stream.named, Value::Terms(_) | Value::Function(_) | Value::Spline(_))
            }
            Token::Word(word) => self.is_builtin(word) || self.starts_color()?,
            _ => false,
        })
    }

    #[inline]
    pub fn float(&mut self) -> Result<f64> {
        let terms = self.terms()?;
        if terms.count == 1 {
            Ok(terms.values[0])
        } else {
            Err(self.error("expected a float, but this ends a vector"))
        }
    }

    /// A float that a material or a light will take.
    pub fn weight(&mut self) -> Result<f32> {
        Ok(self.float()?.clamp(-1e9, 1e9) as f32)
    }

    /// A float, if one comes next.
    pub fn weight_or(&mut self, default: f32) -> Result<f32> {
        if self.starts_terms()? && !self.starts_color()? { self.weight() } else { Ok(default) }
    }

    /// The value of a switch, which is on if none is given.
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.weight_or(1.0)? != 0.0)
    }

    #[inline]
    pub fn vector(&mut self) -> Result<DVec3> {
        Ok(self.terms()?.vector())
    }

    /// Some values, each after an optional comma.
    #[inline]
    pub fn list<T: Copy + Default, const N: usize>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut values = [T::default(); N];
        for value in &mut values {
            self.comma()?;
            *value = read(self)?;
        }
        Ok(values)
    }

    /// Floats in parentheses.
    pub(super) fn floats(&mut self, count: RangeInclusive<usize>) -> Result<Vec<f64>> {
        self.expect('(')?;
        let mut values = Vec::new();
        while values.len() < *count.start()
            || (values.len() < *count.end() && self.peek()? != Token::Sign(')'))
        {
            values.push(self.choice()?.values[0]);
            self.comma()?;
        }
        self.expect(')').map(|()| values)
    }

    /// A sum.
    #[inline]
    pub fn terms(&mut self) -> Result<Terms> {
        let mut sum = self.product()?;
        while let Token::Sign(sign @ ('+' | '-')) = self.peek()? {
            self.take()?;
            sum = sum.zip(self.product()?, |a, b| if sign == '+' { a + b } else { a - b });
        }
        if sum.values.iter().all(|it| it.abs() <= COORDINATE) {
            return Ok(sum);
        }
        Err(self.error(format_args!("this is not a number, or is past the limit of {COORDINATE:e}")))
    }

    #[inline]
    fn product(&mut self) -> Result<Terms> {
        let mut product = self.factor()?;
        while let Token::Sign(sign @ ('*' | '/')) = self.peek()? {
            self.take()?;
            let divide = |a: f64, b: f64| if b == 0.0 { HUGE } else { a / b };
            product = product.zip(self.factor()?, |a, b| if sign == '*' { a * b } else { divide(a, b) });
        }
        Ok(product)
    }

    /// A whole expression, with comparisons, logic and `?`.
    pub(super) fn choice(&mut self) -> Result<Terms> {
        let mut value = self.comparison()?;
        while let Token::Sign(sign @ ('&' | '|')) = self.peek()? {
            self.take()?;
            let logic = |a, b| if sign == '&' { is_true(a) && is_true(b) } else { is_true(a) || is_true(b) };
            value = value.zip(self.comparison()?, |a, b| logic(a, b).into());
        }
        if !self.eat('?')? {
            return Ok(value);
        }
        let chosen = self.nested(Self::choice)?;
        self.expect(':')?;
        let other = self.nested(Self::choice)?;
        Ok(if is_true(value.values[0]) { chosen } else { other })
    }

    fn comparison(&mut self) -> Result<Terms> {
        let text = if self.starts_string()? { Some(self.string()?) } else { None };
        let mut value = if text.is_some() { 0.0.into() } else { self.terms()? };
        while let Token::Sign(sign @ ('<' | '≤' | '=' | '≠' | '≥' | '>')) = self.peek()? {
            self.take()?;
            let other = match &text {
                Some(text) => f64::from(self.string()?.cmp(text) as i8).into(),
                None => self.terms()?,
            };
            value = value.zip(other, |a, b| {
                let holds = match sign {
                    '<' => a < b,
                    '>' => a > b,
                    '≤' => a < b || same(a, b),
                    '≥' => a > b || same(a, b),
                    _ => same(a, b) == (sign == '='),
                };
                holds.into()
            });
        }
        Ok(value)
    }

    #[inline]
    fn factor(&mut self) -> Result<Terms> {
        match self.take()? {
            Token::Number(number) => Ok(number.into()),
            token => self.nested(|parser| parser.compound(token)),
        }
    }

    fn compound(&mut self, token: Token<'a>) -> Result<Terms> {
        let terms = match (token, &self.stream.named) {
            (Token::Sign('+'), _) => return self.factor(),
            (Token::Sign('-'), _) => return Ok(Terms::from(0.0).zip(self.factor()?, |zero, it| zero - it)),
            (Token::Sign('!'), _) => {
                return Ok(self.factor()?.zip(0.0.into(), |it, _| (!is_true(it)).into()));
            }
            (Token::Sign('('), _) => {
                let inner = self.choice()?;
                self.expect(')').map(|()| inner)?
            }
            (Token::Sign('<'), _) => self.vector_literal()?,
            (Token::Name(_), Value::Terms(terms)) => *terms,
            (Token::Name(_), Value::Function(function)) => self.call_function(&function.clone())?,
            (Token::Name(_), Value::Spline(spline)) => self.call_spline(&spline.clone())?,
            (Token::Word(word), _) if self.is_builtin(word) => self.builtin(word)?,
            _ => {
                self.put_back();
                if self.starts_color()? {
                    return self.color();
                }
                self.take()?;
                return Err(self.unexpected("a number or a vector"));
            }
        };
        if terms.count > 1 && self.eat('.')? { self.member(terms).map(Terms::from) } else { Ok(terms) }
    }

    fn vector_literal(&mut self) -> Result<Terms> {
        if self.stream.replays.is_empty()
            && let Some(terms) = self.stream.cursor.plain_vector()
        {
            return Ok(terms);
        }
        let mut terms = Terms::new(&[]);
        while terms.count < 2 || (terms.count < 5 && self.peek()? != Token::Sign('>')) {
            terms.values[terms.count] = self.float()?;
            terms.count += 1;
            self.comma()?;
        }
        self.expect('>').map(|()| terms)
    }

    fn member(&mut self, Terms { values, .. }: Terms) -> Result<f64> {
        let (Token::Word(word) | Token::Name(word)) = self.take()? else {
            return Err(self.unexpected("a member, such as `x`"));
        };
        Ok(match word {
            "x" | "u" | "red" => values[0],
            "y" | "v" | "green" => values[1],
            "z" | "blue" => values[2],
            "t" | "filter" => values[3],
            "transmit" => values[4],
            "gray" | "grey" => 0.297 * values[0] + 0.589 * values[1] + 0.114 * values[2],
            _ => return Err(self.unexpected("a member, such as `x`")),
        })
    }
}
