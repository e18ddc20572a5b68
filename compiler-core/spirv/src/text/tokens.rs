//! Splits assembly text at white space, leaving out comments and keeping each string whole.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its byte offset.
    pub start: usize,
}

impl<'a> Token<'a> {
    pub fn id_name(self) -> Option<&'a str> {
        self.text.strip_prefix('%').filter(|name| !name.is_empty())
    }

    /// The name after `Op`. Enumerants such as `OpenCL` go on in lower case.
    pub fn opcode_name(self) -> Option<&'a str> {
        self.text.strip_prefix("Op").filter(|name| name.starts_with(|first: char| first.is_ascii_uppercase()))
    }

    /// What lies between the quotes, a backslash standing for the character after it.
    pub fn string(self) -> Option<String> {
        let (mut text, mut rest) = (String::new(), self.text.strip_prefix('"')?.chars());
        loop {
            match rest.next()? {
                '"' => return Some(text),
                '\\' => text.push(rest.next()?),
                other => text.push(other),
            }
        }
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let run = |from: usize, goes_on: &mut dyn FnMut(u8) -> bool| {
        from + bytes[from..].iter().take_while(|&&byte| goes_on(byte)).count()
    };
    std::iter::from_fn(move || {
        loop {
            let start = run(at, &mut |byte| byte.is_ascii_whitespace());
            at = match bytes.get(start)? {
                b';' => {
                    at = run(start, &mut |byte| byte != b'\n');
                    continue;
                }
                b'"' => {
                    let mut escaped = false;
                    let closing = run(start + 1, &mut |byte| {
                        let goes_on = escaped || byte != b'"';
                        escaped = !escaped && byte == b'\\';
                        goes_on
                    });
                    bytes.len().min(closing + 1)
                }
                b'=' => start + 1,
                _ => run(start, &mut |byte| !byte.is_ascii_whitespace() && byte != b';' && byte != b'='),
            };
            return Some(Token { text: &text[start..at], start });
        }
    })
}

/// The line and column of a byte offset.
pub fn position(text: &str, offset: usize) -> [u32; 2] {
    advance([1, 1], &text[..offset])
}

/// The line and column after this text.
pub fn advance([line, column]: [u32; 2], text: &str) -> [u32; 2] {
    match text.rsplit_once('\n') {
        Some((before, last)) => [line + 1 + before.matches('\n').count() as u32, 1 + last.chars().count() as u32],
        None => [line, column + text.chars().count() as u32],
    }
}
