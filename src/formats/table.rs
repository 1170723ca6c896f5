//! Particle tables as text: named columns in any order, or bare `m x y z vx vy vz` rows.

use std::io::{self, Write};

use glam::DVec3;

use super::columns::{Layout, NAMES};
use super::rows::{self, DecimalMarks};
use super::text::{self, Fault, excerpt, push_line};
use super::{ParticleTable, check_particle};
use crate::{Result, parallel};

/// Reads a table, and row by row the values in its `further` columns.
pub(super) fn read(name: &str, bytes: &[u8], further: &[&str]) -> Result<(ParticleTable, Vec<f64>)> {
    let locate = |fault: Fault| fault.locate(name, bytes);
    let layout = Layout::find(text::without_bom(bytes)).map_err(locate)?;
    let further = further.iter().map(|&column| Ok((column, layout.cell_of(column)?)));
    let further = further.collect::<Result<Vec<_>, _>>().map_err(locate)?;
    let body = layout.body;

    // Counting first refuses too long a table before any memory is taken for it.
    let mut all = Rows { table: ParticleTable::with_room(text::count_lines(body), name)?, ..Rows::default() };
    let read_into = |rows: &mut Rows, piece: &[u8]| {
        layout.separator.each_row(piece, |cells| match rows.push(&layout, &further, cells) {
            Err(_) if piece.as_ptr() == body.as_ptr() && rows.table.is_empty() && holds_units(&layout, cells) => Ok(()),
            pushed => pushed,
        })
    };
    if cfg!(target_family = "wasm") || has_cell_of_several_lines(body) {
        read_into(&mut all, body).map_err(locate)?;
    } else {
        let read_piece = |piece| {
            let mut rows = Rows::default();
            read_into(&mut rows, piece).map(|()| rows)
        };
        for rows in parallel::stream(text::pieces(body), read_piece) {
            let Rows { table, further, marks } = rows.map_err(locate)?;
            all.table.append(&table);
            all.further.extend(further);
            all.marks.join(marks);
        }
    }
    let empty = all.table.is_empty().then(|| Fault::at(body, "truncated: no particles follow the header"));
    all.marks.ambiguous().or(empty).map_or(Ok((all.table, all.further)), |fault| Err(locate(fault)))
}

fn has_cell_of_several_lines(body: &[u8]) -> bool {
    let is_open = |line: &[u8]| line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    body.contains(&b'"') && text::lines(body).any(is_open)
}

/// Whether a row is one such as `kg, m, m, m`, or a rule of dashes, which may stand under the header.
fn holds_units(layout: &Layout, cells: &[&[u8]]) -> bool {
    let used = || layout.cells.iter().flatten().filter_map(|&cell| cells.get(cell)).filter(|cell| !cell.is_empty());
    let is_missing = |cell: &[u8]| {
        cell.starts_with(b"#") || ["n/a", "na", "?"].iter().any(|mark| cell.eq_ignore_ascii_case(mark.as_bytes()))
    };
    used().next().is_some() && !used().any(|cell| text::number(cell).is_some() || is_missing(cell))
}

#[derive(Default)]
struct Rows {
    table: ParticleTable,
    further: Vec<f64>,
    marks: DecimalMarks,
}

impl Rows {
    fn push(&mut self, layout: &Layout, further: &[(&str, usize)], cells: &[&[u8]]) -> Result<(), String> {
        if cells.len() < layout.width {
            return Err(format!("truncated: {} values where {} are expected", cells.len(), layout.width));
        }
        if rows::width(cells) > layout.width {
            return Err(format!("{} values where {} are expected", rows::width(cells), layout.width));
        }
        if ["total", "totals", "sum"].iter().any(|label| cells[0].eq_ignore_ascii_case(label.as_bytes())) {
            return Err(format!("`{}` may be a row of totals: remove or rename it", excerpt(cells[0])));
        }
        let mut values = [0.0; 7];
        for ((value, name), cell) in values.iter_mut().zip(NAMES).zip(layout.cells) {
            let Some(cell) = cell.map(|cell| cells[cell]) else { continue };
            *value = text::number(cell).ok_or_else(|| match cell {
                [] => format!("{name} is empty"),
                _ => format!("{name} is `{}`, which is not a number", excerpt(cell)),
            })?;
            self.marks.see(cell);
        }
        let (mass, position, velocity) = (values[0], DVec3::from_slice(&values[1..]), DVec3::from_slice(&values[4..]));
        check_particle(mass, position, velocity)?;
        self.table.push(mass, position, velocity);
        for &(name, cell) in further {
            self.further.push(text::finite(cells[cell], name)?);
            self.marks.see(cells[cell]);
        }
        Ok(())
    }
}

/// Writes one CSV row, each number with the fewest digits that read back exactly.
pub fn write_row(out: &mut impl Write, values: impl IntoIterator<Item = f64>) -> io::Result<()> {
    let mut line = Vec::new();
    push_line(&mut line, b',', &Vec::from_iter(values));
    out.write_all(&line)
}

/// Writes `mass,x,y,z,vx,vy,vz,ax,ay,az`, which reads back exactly.
pub fn write(mut out: impl Write, table: &ParticleTable, accelerations: &[DVec3]) -> io::Result<()> {
    writeln!(out, "{},ax,ay,az", NAMES.join(","))?;
    text::write_rows(&mut out, table.len(), &|text, row| {
        let (x, v, a) = (table.positions[row], table.velocities[row], accelerations[row]);
        push_line(text, b',', &[table.masses[row], x.x, x.y, x.z, v.x, v.y, v.z, a.x, a.y, a.z]);
    })
}
