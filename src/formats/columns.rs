//! Finds where a particle table starts and which of its columns is which.

use super::nearest;
use super::rows::{Separator, comment, lines, number};

/// The columns that a table supplies, in the order of bare rows.
pub(super) const NAMES: [&str; 7] = ["mass", "x", "y", "z", "vx", "vy", "vz"];

/// Other names for each of [`NAMES`], in lower case and without punctuation.
const ALIASES: [&[&str]; 7] = [
    &["m", "masses"],
    &["posx", "xpos", "positionx", "xposition", "rx", "qx", "pos0", "position0"],
    &["posy", "ypos", "positiony", "yposition", "ry", "qy", "pos1", "position1"],
    &["posz", "zpos", "positionz", "zposition", "rz", "qz", "pos2", "position2"],
    &["velx", "xvel", "velocityx", "xvelocity", "xdot", "u", "vel0", "velocity0"],
    &["vely", "yvel", "velocityy", "yvelocity", "ydot", "v", "vel1", "velocity1"],
    &["velz", "zvel", "velocityz", "zvelocity", "zdot", "w", "vel2", "velocity2"],
];

/// Titles longer than this are not looked past.
const MAX_TITLE_LINES: usize = 1000;

/// How to read a table's rows.
pub(super) struct Layout {
    pub separator: Separator,
    /// The byte offset from which all is data.
    pub start: usize,
    /// The number of cells in a row.
    pub width: usize,
    /// The cell of each of [`NAMES`]. Velocities may be absent, all together.
    pub cells: [Option<usize>; 7],
    /// The header, if there is one.
    pub names: Vec<String>,
}

/// The byte offset of a fault, and its cause.
pub(super) type Fault = (usize, String);

/// One line, split in the way that makes most sense of it.
struct Line {
    offset: usize,
    end: usize,
    separator: Separator,
    cells: Vec<String>,
    /// How many cells made sense.
    score: usize,
}

impl Line {
    fn split(offset: usize, line: &str, makes_sense: fn(&str) -> bool) -> Self {
        let text = comment(line.trim_start()).map_or(line, |text| text.split_once(':').map_or(text, |parts| parts.1));
        let split = |separator: Separator| {
            let cells = separator.cells(text);
            // In "1, 2, 3" the spaces are not the separator.
            let whole = |cell: &&String| !cell.ends_with([',', ';']) && !cell.trim().contains('\t');
            let score = cells.iter().filter(whole).filter(|cell| makes_sense(cell)).count();
            Self { offset, end: offset + line.len(), separator, cells, score }
        };
        let [first, rest @ ..] = Separator::ALL.map(split);
        rest.into_iter().fold(first, |best, other| if other.score >= best.score { other } else { best })
    }
}

impl Layout {
    pub fn find(text: &str) -> Result<Self, Fault> {
        let mut first_row = None;
        let mut commented_header = None;
        let mut title = None;
        for (offset, line) in lines(text).take(MAX_TITLE_LINES) {
            let names = Line::split(offset, line, |cell| column(cell).is_some());
            if comment(line.trim_start()).is_some() {
                commented_header = Some(names).filter(|names| names.score >= 3).or(commented_header);
                continue;
            }
            let numbers = Line::split(offset, line, |cell| number(cell).is_some());
            if names.score >= 3 && 2 * names.score > names.cells.len() || Self::named(&names).is_ok() {
                return Self::named(&names);
            } else if numbers.score >= 3 && 2 * numbers.score > numbers.cells.len() {
                let complete = numbers.score >= NAMES.len();
                first_row.get_or_insert(numbers);
                if complete {
                    break;
                }
            } else if first_row.is_none() && !names.cells.is_empty() {
                title = Some((names, line));
            }
        }

        let Some(row) = first_row else {
            return Err((0, format!("no particles found: expected UTF-8 text with the columns {}", NAMES.join(" "))));
        };
        let width = row.cells.len();
        if let Some(header) = commented_header.filter(|header| header.cells.len() == width || header.score >= 7) {
            return Ok(Self { separator: row.separator, start: row.offset, ..Self::named(&header)? });
        }
        // A line that is as wide as the rows is a header, even if its names are strange.
        if let Some((names, line)) = title.filter(|(_, line)| row.separator.cells(line).len() == width) {
            return Self::named(&Line { cells: row.separator.cells(line), ..names });
        }
        if width != NAMES.len() {
            let cause = format!("{width} values, but a row without a header is the 7 values {}", NAMES.join(" "));
            return Err((row.offset, cause));
        }
        Ok(Self {
            separator: row.separator,
            start: row.offset,
            width,
            cells: std::array::from_fn(Some),
            names: Vec::new(),
        })
    }

    fn named(header: &Line) -> Result<Self, Fault> {
        let names = &header.cells;
        let fail = |cause| Err((header.offset, cause));
        // Beside velocities with fuller names, `v` is a speed and `u` a heat.
        let is_letter = |name: &str| simplified(name).len() == 1;
        let named_in_full = names.iter().any(|name| column(name) >= Some(4) && !is_letter(name));
        let mut cells: [Option<usize>; 7] = [None; 7];
        let mut unknown = Vec::new();
        for (cell, name) in names.iter().enumerate() {
            match column(name) {
                None => unknown.push(name.as_str()),
                Some(4..) if named_in_full && is_letter(name) => {}
                Some(which) => {
                    if let Some(other) = cells[which].replace(cell) {
                        return fail(format!("columns `{}` and `{name}` both give {}", names[other], NAMES[which]));
                    }
                }
            }
        }

        let moving = cells[4..].iter().any(Option::is_some) || unknown.iter().any(|name| may_be_velocity(name));
        let needed = if moving { 7 } else { 4 };
        if let Some(missing) = cells[..needed].iter().position(Option::is_none).map(|which| NAMES[which]) {
            let hint = nearest(missing, unknown).map(|name| format!(" (the nearest is `{name}`)")).unwrap_or_default();
            return fail(format!("no column is named `{missing}`{hint}; the columns are {}", NAMES.join(" ")));
        }
        Ok(Self { separator: header.separator, start: header.end, width: names.len(), cells, names: names.clone() })
    }
}

/// A header cell without its case, its punctuation and any unit in brackets.
pub(super) fn simplified(name: &str) -> String {
    let is_index = |rest: &str| rest.starts_with(['0', '1', '2']);
    let name = name.split_once(['(', '[']).filter(|(_, rest)| !is_index(rest)).map_or(name, |(bare, _)| bare);
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Which of [`NAMES`] a header cell is.
fn column(name: &str) -> Option<usize> {
    let name = simplified(name);
    (0..NAMES.len()).find(|&which| NAMES[which] == name || ALIASES[which].contains(&name.as_str()))
}

/// Whether ignoring a column might leave at rest particles that were meant to move.
fn may_be_velocity(name: &str) -> bool {
    let name = simplified(name);
    let is_axis = name.ends_with('x') && !matches!(name.as_str(), "ax" | "fx" | "index" | "idx");
    is_axis || name.starts_with(['v', 'x']) || name.contains("speed")
}
