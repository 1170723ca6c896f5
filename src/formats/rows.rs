//! Splits a table into rows of cells, the way people really write them.

use super::text::{Fault, excerpt, is_line_end, number, until};
use crate::limits::LINE;

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// The byte between two cells. A space stands for any run of spaces and tabs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Separator(u8);

impl Separator {
    pub const SPACES: Self = Self(b' ');
    /// Commas come late, because they may be decimal marks.
    pub const ALL: [Self; 5] = [Self(b';'), Self(b'|'), Self::SPACES, Self(b'\t'), Self(b',')];

    /// Calls `visit` with the trimmed cells of each row that is neither empty nor a comment.
    pub fn each_row(self, mut text: &[u8], mut visit: impl FnMut(&[&[u8]]) -> Result<(), String>) -> Result<(), Fault> {
        let mut cells = Vec::new();
        loop {
            text = until(text, |byte| !is_line_end(byte)).1;
            if text.is_empty() {
                return Ok(());
            }
            let length = self.split(&text[..text.len().min(LINE.most + 1)], &mut cells);
            LINE.allows(length).map_err(|cause| Fault::at(text, cause))?;
            // A spreadsheet quotes a comment that holds its separator, and also a label such as `#1`.
            let is_comment = || comment(cells[0]).is_some() && !cells[1..].iter().any(|cell| number(cell).is_some());
            if width(&cells) > 0 && !is_comment() {
                visit(&cells).map_err(|cause| Fault::at(text, cause))?;
            }
            text = &text[length..];
        }
    }

    /// The cells of one line, less the empty ones at its end.
    pub fn cells(self, line: &[u8]) -> Vec<&[u8]> {
        let mut cells = Vec::new();
        self.split(line, &mut cells);
        cells.truncate(width(&cells));
        cells
    }

    /// Finds the cells of the first row, and gives its length.
    fn split<'a>(self, text: &'a [u8], cells: &mut Vec<&'a [u8]>) -> usize {
        cells.clear();
        let mut rest = text;
        loop {
            rest = self.skip_padding(rest);
            if cells.is_empty() && comment(rest).is_some() || self == Self::SPACES && opens_remark(rest) {
                break;
            }
            // Every row has four cells, so before those a `#` is part of a label.
            let (cell, after) = rest.split_at(self.cell_length(rest, cells.len() >= 3));
            if self != Self::SPACES || !cell.is_empty() {
                cells.push(unquote(cell.trim_ascii_end()));
            }
            rest = after;
            match after {
                [] | [b'\n' | b'\r' | b'#', ..] => break,
                [byte, next @ ..] if *byte == self.0 => rest = next,
                _ => {}
            }
        }
        text.len() - until(rest, is_line_end).1.len()
    }

    fn skip_padding(self, mut text: &[u8]) -> &[u8] {
        loop {
            text = match text {
                [b' ', rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
                [b'\t', rest @ ..] if self.0 != b'\t' => rest,
                _ => return text,
            };
        }
    }

    fn cell_length(self, text: &[u8], may_end_in_remark: bool) -> usize {
        let mut at = self.quoted_length(text).unwrap_or(0);
        loop {
            at += until(&text[at..], |byte| byte == self.0 || matches!(byte, b'\t'..=b'\r' | b'#' | 0xc2)).0.len();
            let is_remark = || may_end_in_remark && text[..at].ends_with(b" ") && text[at..].starts_with(b"# ");
            if self.ends_cell(&text[at..]) || is_remark() {
                return at;
            }
            at += 1;
        }
    }

    fn ends_cell(self, text: &[u8]) -> bool {
        let is_space = || text[0] == b'\t' || text.starts_with(NO_BREAK_SPACE);
        text.first().is_none_or(|&byte| byte == self.0 || is_line_end(byte) || self == Self::SPACES && is_space())
    }

    /// A quotation mark whose partner does not end a cell is only text, and must not carry off the rows that follow.
    fn quoted_length(self, text: &[u8]) -> Option<usize> {
        let mut rest = text.strip_prefix(b"\"")?;
        loop {
            rest = until(rest, |byte| byte == b'"').1.get(1..)?;
            let Some(after_twin) = rest.strip_prefix(b"\"") else { break };
            rest = after_twin;
        }
        (self.ends_cell(rest) || self.ends_cell(self.skip_padding(rest))).then_some(text.len() - rest.len())
    }
}

/// The number of cells up to the last that holds something.
pub(super) fn width(cells: &[&[u8]]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn unquote(cell: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = cell { inner.trim_ascii() } else { cell }
}

/// A spreadsheet's failed cell starts with `#` too, but its row is data and must not vanish.
fn opens_remark(text: &[u8]) -> bool {
    const FAILED_CELLS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    text.starts_with(b"#") && !FAILED_CELLS.iter().any(|cell| text.starts_with(cell.as_bytes()))
}

/// The text of a comment line.
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    let is_comment = opens_remark(line) || matches!(line, [b'%' | b'!', ..] | [b'/', b'/', ..] | [b'`', b'`', ..]);
    is_comment.then(|| until(line, |byte| !b"#%!/ ".contains(&byte)).1)
}

/// Watches a file's numbers for signs that a comma or a point groups thousands.
#[derive(Default)]
pub(super) struct DecimalMarks {
    /// Whether a point, and a comma, was seen where it can only be a decimal mark.
    proven: [bool; 2],
    /// The first number with a point, and with a comma, that reads either way, as `1,234` does.
    doubtful: [Option<Fault>; 2],
}

impl DecimalMarks {
    pub fn see(&mut self, cell: &[u8]) {
        let (whole, [mark, fraction @ ..]) = until(cell, |byte| byte == b'.' || byte == b',') else { return };
        let mark = usize::from(*mark == b',');
        if self.proven[mark] {
            return;
        }
        let whole = until(whole, |byte| byte.is_ascii_digit()).1;
        let is_group = fraction.len() == 3 && fraction.iter().all(u8::is_ascii_digit);
        if is_group && (1..=3).contains(&whole.len()) && whole[0] != b'0' {
            let cause = || format!("`{}` may or may not be thousands: write plain decimal points", excerpt(cell));
            self.doubtful[mark].get_or_insert_with(|| Fault::at(cell, cause()));
        } else {
            self.proven[mark] = true;
        }
    }

    /// Takes in what was seen further down the file.
    pub fn join(&mut self, later: Self) {
        for (mark, doubt) in later.doubtful.into_iter().enumerate() {
            self.proven[mark] |= later.proven[mark];
            self.doubtful[mark] = self.doubtful[mark].take().or(doubt);
        }
    }

    /// A number whose meaning the rest of the file does not settle.
    pub fn ambiguous(self) -> Option<Fault> {
        let ([point, comma], [point_proven, comma_proven]) = (self.doubtful, self.proven);
        if comma_proven { point.filter(|_| !point_proven) } else { comma }
    }
}
