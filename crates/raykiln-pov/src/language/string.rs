//! Strings, and the functions that give them.

use std::rc::Rc;

use super::{Result, Token, Value};
use crate::{Parser, limits};

/// The most digits that `str` is asked for.
const MOST_DIGITS: f64 = 300.0;

impl Parser<'_> {
    pub(super) fn starts_string(&mut self) -> Result<bool> {
        Ok(match self.peek()? {
            Token::Quoted(_) => true,
            Token::Name(_) => matches!(self.stream.named, Value::String(_)),
            Token::Word(word) => {
                matches!(
                    word,
                    "chr" | "concat" | "str" | "vstr" | "strlwr" | "strupr" | "substr" | "input_file_name"
                )
            }
            _ => false,
        })
    }

    /// A string in which a backslash may part folders.
    pub fn file_name(&mut self) -> Result<String> {
        if let Token::Quoted(raw) = self.peek()? {
            self.take()?;
            return Ok(raw.replace("\\\\", "/").replace('\\', "/"));
        }
        Ok(self.string()?.replace('\\', "/"))
    }

    pub fn string(&mut self) -> Result<Rc<str>> {
        let is_string = self.starts_string()?;
        let text: Rc<str> = match (self.take()?, &self.stream.named) {
            (Token::Quoted(raw), _) => unescape(raw).into(),
            (Token::Name(_), Value::String(text)) => Rc::clone(text),
            (Token::Word("input_file_name"), _) => self.files.scene.path.to_string_lossy().into(),
            (Token::Word(word), _) if is_string => {
                self.expect('(')?;
                let text = self.nested(|parser| parser.string_function(word))?;
                self.expect(')')?;
                self.make(text.len())?;
                text.into()
            }
            _ => return Err(self.unexpected("a string")),
        };
        self.spend(text.len() / 64).map(|()| text)
    }

    fn string_function(&mut self, word: &str) -> Result<String> {
        Ok(match word {
            "chr" => char::from_u32(self.float()? as u32).unwrap_or(char::REPLACEMENT_CHARACTER).into(),
            "strlwr" => self.string()?.to_lowercase(),
            "strupr" => self.string()?.to_uppercase(),
            "str" => self.list(Self::float).map(|[value, width, digits]| decimal(value, width, digits))?,
            "vstr" => {
                let count = (self.float()? as usize).clamp(2, 5);
                self.comma()?;
                let terms = self.terms()?;
                self.comma()?;
                let (separator, [width, digits]) = (self.string()?, self.list(Self::float)?);
                terms.values.map(|value| decimal(value, width, digits))[..count].join(&separator)
            }
            "substr" => {
                let (text, [first, length]) = (self.string()?, self.list(Self::float)?);
                let part: String =
                    text.chars().skip((first as usize).saturating_sub(1)).take(length as usize).collect();
                if first < 1.0 || part.chars().count() != length as usize {
                    return Err(self.error("this part lies outside its string"));
                }
                part
            }
            _ => {
                let mut joined = String::new();
                while self.peek()? != Token::Sign(')') {
                    joined += &self.string()?;
                    if joined.len() > limits::STRING {
                        return Err(self.error(format_args!(
                            "this string is past the limit of {} bytes",
                            limits::STRING
                        )));
                    }
                    self.comma()?;
                }
                joined
            }
        })
    }
}

/// A negative width pads with zeros, and negative digits mean six.
fn decimal(value: f64, width: f64, digits: f64) -> String {
    let (least, digits) = (
        width.abs().min(MOST_DIGITS) as usize,
        if digits < 0.0 { 6 } else { digits.min(MOST_DIGITS) as usize },
    );
    if width < 0.0 { format!("{value:0least$.digits$}") } else { format!("{value:least$.digits$}") }
}

pub fn unescape(raw: &str) -> String {
    let (mut text, mut rest) = (String::new(), raw);
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let code = after
            .strip_prefix('u')
            .and_then(|it| char::from_u32(u32::from_str_radix(it.get(..4)?, 16).ok()?));
        let (meant, length) = match (
            code,
            after.bytes().next().and_then(|it| b"abfnrtv0\\\"'".iter().position(|&known| known == it)),
        ) {
            (Some(meant), _) => (meant, 5),
            (_, Some(at)) => (b"\x07\x08\x0c\n\r\t\x0b\0\\\"'"[at].into(), 1),
            _ => ('\\', 0),
        };
        text.push(meant);
        rest = &after[length..];
    }
    text + rest
}
