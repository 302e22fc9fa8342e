//! Turns a file's bytes into text to edit, and that text back into the same kind of bytes.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// A byte that is not UTF-8, such as the é of a Windows-1252 comment, is held in the text as the
/// private character this far past it. So it is saved as it was, whatever encoding it is from.
const STAND_INS: u32 = 0x10_ff00;

fn stand_in(byte: u8) -> char {
    char::from_u32(STAND_INS + u32::from(byte)).expect("the last private characters are valid")
}

fn stood_for(letter: char) -> Option<u8> {
    u32::from(letter).checked_sub(STAND_INS).map(|byte| byte as u8)
}

/// How a file's text is stored. The default is plain UTF-8 with line feeds.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    /// What its byte order mark says, if it has one.
    mark: Option<&'static encoding_rs::Encoding>,
    is_crlf: bool,
    /// Whether it is UTF-16 with bytes that no text can hold.
    pub is_damaged: bool,
}

impl Encoding {
    /// The text has plain line ends.
    pub fn decode(bytes: &[u8]) -> (Self, String) {
        let (mark, length) = encoding_rs::Encoding::for_bom(bytes).unzip();
        let body = &bytes[length.unwrap_or(0)..];
        let (text, is_damaged) = match mark.filter(|mark| *mark != UTF_8) {
            Some(wide) => wide.decode_without_bom_handling(body),
            None => (with_stand_ins(body).into(), false),
        };
        (Self { mark, is_crlf: text.contains("\r\n"), is_damaged }, text.replace("\r\n", "\n"))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.mark.is_some() { "\u{feff}" } else { "" };
        let text = mark.to_owned() + &text.replace('\n', if self.is_crlf { "\r\n" } else { "\n" });
        if self.mark == Some(UTF_16LE) {
            return text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        } else if self.mark == Some(UTF_16BE) {
            return text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        }
        let mut bytes = Vec::with_capacity(text.len());
        for letter in text.chars() {
            match stood_for(letter) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        bytes
    }
}

fn with_stand_ins(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match stood_for(letter) {
                // One of those private characters that the file itself has must come back too.
                Some(_) => text.extend(letter.to_string().bytes().map(stand_in)),
                None => text.push(letter),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    text
}
