//! Cuts text into tokens.

use std::ops::Range;

use raykiln_formats::Diagnostic;
use raykiln_formats::reading::Text;

use super::Terms;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A keyword, or a name that is not declared.
    Word(&'a str),
    /// A declared name. The stream holds its value.
    Name(&'a str),
    Number(f64),
    /// What lies between the quotes, escapes and all.
    Quoted(&'a str),
    /// One character. `<=`, `>=` and `!=` are `≤`, `≥` and `≠`.
    Sign(char),
    /// The word after a `#`.
    Directive(&'a str),
    End,
}

/// A place in a file.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub file: &'a Text<'a>,
    pub at: usize,
    pub line: u32,
}

/// A token and where it lies.
#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub token: Token<'a>,
    pub start: Cursor<'a>,
    pub end: usize,
}

impl Lexeme<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start.at..self.end
    }
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a Text<'a>) -> Self {
        Self { file, at: 0, line: 1 }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Lexeme<'a>, Diagnostic> {
        self.skip_space()?;
        let (start, bytes) = (*self, &self.file.text.as_bytes()[self.at..]);
        let token = match *bytes {
            [] => Token::End,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let (number, length) = fast_float2::parse_partial::<f64, _>(bytes).unwrap_or((f64::NAN, 1));
                self.at += length;
                if !number.is_finite() {
                    return Err(self.file.error_at(start.at..self.at, "this is not a finite number"));
                }
                Token::Number(number)
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Token::Word(self.word()),
            [first @ (b'<' | b'>' | b'!'), b'=', ..] => {
                self.at += 2;
                Token::Sign(if first == b'<' {
                    '≤'
                } else if first == b'>' {
                    '≥'
                } else {
                    '≠'
                })
            }
            [b'"', ..] => self.quoted()?,
            [b'#', ..] => {
                self.at += 1;
                self.skip_space()?;
                Token::Directive(self.word())
            }
            [sign @ 0..0x80, ..] => {
                self.at += 1;
                Token::Sign(sign.into())
            }
            _ => {
                self.at += self.file.text[self.at..].chars().next().map_or(1, char::len_utf8);
                Token::Sign(char::REPLACEMENT_CHARACTER)
            }
        };
        Ok(Lexeme { token, start, end: self.at })
    }

    /// Takes the rest of a vector, after its `<`, if it holds only numbers and commas. Most of a large
    /// file does, and this spares it a token for each.
    #[inline]
    pub fn plain_vector(&mut self) -> Option<Terms> {
        let (bytes, mut at, mut terms) = (self.file.text.as_bytes(), self.at, Terms::new(&[]));
        loop {
            at += bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
            let (number, length) =
                fast_float2::parse_partial::<f64, _>(&bytes[at..]).ok().filter(|it| it.0.is_finite())?;
            *terms.values.get_mut(terms.count)? = number;
            (terms.count, at) = (terms.count + 1, at + length + 1);
            match bytes.get(at - 1)? {
                b',' => {}
                b'>' if terms.count > 1 => break,
                _ => return None,
            }
        }
        self.at = at;
        Some(terms)
    }

    /// The next token, without moving. A faulty one is left for [`Cursor::next`] to report.
    pub fn glance(mut self) -> Token<'a> {
        self.next().map_or(Token::End, |lexeme| lexeme.token)
    }

    #[inline]
    fn word(&mut self) -> &'a str {
        let rest = &self.file.text[self.at..];
        let length = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        self.at += length;
        &rest[..length]
    }

    fn quoted(&mut self) -> Result<Token<'a>, Diagnostic> {
        let (start, bytes) = (self.at, self.file.text.as_bytes());
        self.at += 1;
        loop {
            match bytes[self.at..] {
                [] => return Err(self.file.error_at(start..start + 1, "this string is never closed")),
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\', ..] => self.at += 2,
                _ => self.step(),
            }
        }
        self.at += 1;
        Ok(Token::Quoted(&self.file.text[start + 1..self.at - 1]))
    }

    /// Moves on by one byte, counting lines.
    #[inline]
    fn step(&mut self) {
        let is_break = match self.file.text.as_bytes()[self.at..] {
            [b'\r', b'\n', ..] => false,
            [first, ..] => first == b'\n' || first == b'\r',
            [] => false,
        };
        (self.at, self.line) = (self.at + 1, self.line.saturating_add(is_break.into()));
    }

    #[inline(always)]
    fn skip_space(&mut self) -> Result<(), Diagnostic> {
        let bytes = self.file.text.as_bytes();
        loop {
            match bytes[self.at..] {
                [b' ', ..] => self.at += 1,
                [0..b' ', ..] => self.step(),
                [b'/', b'/', ..] => {
                    self.at += bytes[self.at..].iter().take_while(|byte| !b"\n\r".contains(byte)).count()
                }
                [b'/', b'*', ..] => self.skip_comment()?,
                // Pasted and joined files hold odd spaces.
                [0x80..=0xff, ..] => match self.file.text[self.at..].chars().next() {
                    Some(it) if it.is_whitespace() || ['\u{feff}', '\u{200b}'].contains(&it) => {
                        self.at += it.len_utf8()
                    }
                    _ => return Ok(()),
                },
                _ => return Ok(()),
            }
        }
    }

    /// Comments nest.
    fn skip_comment(&mut self) -> Result<(), Diagnostic> {
        let (start, mut depth) = (self.at, 0_usize);
        loop {
            match self.file.text.as_bytes()[self.at..] {
                [] => return Err(self.file.error_at(start..start + 2, "this comment is never closed")),
                [b'/', b'*', ..] => (self.at, depth) = (self.at + 2, depth + 1),
                [b'*', b'/', ..] => (self.at, depth) = (self.at + 2, depth - 1),
                _ => self.step(),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }
}
