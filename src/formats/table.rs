//! Particle tables as text: named columns in any order, or bare `m x y z vx vy vz` rows.

use std::io::{self, Write};
use std::ops::ControlFlow;

use glam::DVec3;

use super::columns::{Layout, NAMES, simplified};
use super::rows::{self, DecimalMarks};
use super::{MAX_PARTICLES, ParticleTable, check_particle};
use crate::{Error, Result};

/// Reads a table. `name` goes into error messages.
pub fn read(name: &str, bytes: &[u8]) -> Result<ParticleTable> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let error = |(offset, cause)| Error::input(format!("{name}, line {}", rows::line_number(text, offset)), cause);
    let layout = Layout::find(text).map_err(error)?;
    let body = &text[layout.start..];

    // Counting first refuses too long a table before any memory is taken for it.
    let line_ends = body.bytes().filter(|&byte| byte == b'\n').count();
    let room = if line_ends < MAX_PARTICLES { line_ends + 1 } else { rows::lines(body).count() };
    let mut table = ParticleTable::with_room(room, name)?;
    let mut marks = DecimalMarks::default();
    let fault = layout.separator.each_row(body, |offset, cells| {
        let offset = layout.start + offset;
        match particle(&layout, cells, |cell| marks.see(offset, cell)) {
            Ok((mass, position, velocity)) => {
                table.push(mass, position, velocity);
                ControlFlow::Continue(())
            }
            Err(_) if table.is_empty() && holds_units(&layout, cells) => ControlFlow::Continue(()),
            Err(cause) => ControlFlow::Break((offset, cause)),
        }
    });
    let doubt = |(offset, cell)| (offset, format!("`{cell}` may or may not be thousands: write plain decimal points"));
    let empty = table.is_empty().then(|| (layout.start, "truncated: no particles follow the header".into()));
    fault.or_else(|| marks.ambiguous().map(doubt)).or(empty).map_or(Ok(table), |fault| Err(error(fault)))
}

/// Whether a row is one such as `kg, m, m, m`, or a rule of dashes, which may stand under the header.
fn holds_units(layout: &Layout, cells: &[&str]) -> bool {
    let used = || layout.cells.iter().flatten().filter_map(|&cell| cells.get(cell)).filter(|cell| !cell.is_empty());
    let is_value =
        |cell: &&str| rows::number(cell).is_some() || ["n/a", "na", "?"].contains(&&*cell.to_ascii_lowercase());
    used().next().is_some() && !used().any(is_value)
}

/// Reads the column of this name, from a table that [`read`] accepts.
pub(super) fn read_column(name: &str, bytes: &[u8], column: &str) -> Result<Vec<f64>> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let error = |(offset, cause)| Error::input(format!("{name}, line {}", rows::line_number(text, offset)), cause);
    let Layout { separator, start, names, .. } = Layout::find(text).map_err(error)?;
    let Some(cell) = names.iter().position(|other| simplified(other) == simplified(column)) else {
        return Err(Error::input(name, format!("no column is named `{column}`; the header has {names:?}")));
    };
    let mut values = Vec::new();
    let fault = separator.each_row(&text[start..], |offset, cells| {
        let cell = cells.get(cell).copied().unwrap_or_default();
        match rows::number(cell).filter(|value| value.is_finite()).map(|value| values.push(value)) {
            Some(()) => ControlFlow::Continue(()),
            None => {
                ControlFlow::Break((start + offset, format!("{column} is `{cell:.40}`, which is not a finite number")))
            }
        }
    });
    fault.map_or(Ok(values), |fault| Err(error(fault)))
}

fn particle(layout: &Layout, cells: &[&str], mut see: impl FnMut(&str)) -> Result<(f64, DVec3, DVec3), String> {
    if cells.len() < layout.width {
        return Err(format!("truncated: {} values where {} are expected", cells.len(), layout.width));
    }
    if rows::width(cells) > layout.width {
        return Err(format!("{} values where {} are expected", rows::width(cells), layout.width));
    }
    let mut values = [0.0; 7];
    for ((value, name), cell) in values.iter_mut().zip(NAMES).zip(layout.cells) {
        let Some(cell) = cell.map(|cell| cells[cell]) else { continue };
        *value = rows::number(cell).ok_or_else(|| match cell {
            "" => format!("{name} is empty"),
            _ => format!("{name} is `{cell:.40}`, which is not a number"),
        })?;
        see(cell);
    }
    let (mass, position, velocity) = (values[0], DVec3::from_slice(&values[1..]), DVec3::from_slice(&values[4..]));
    check_particle(mass, position, velocity).map(|()| (mass, position, velocity))
}

/// Writes one CSV row, each number with the fewest digits that read back exactly.
pub fn write_row(out: &mut impl Write, values: impl IntoIterator<Item = f64>) -> io::Result<()> {
    for (index, value) in values.into_iter().enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        serde_json::to_writer(&mut *out, &value)?;
    }
    out.write_all(b"\n")
}

/// Writes `mass,x,y,z,vx,vy,vz,ax,ay,az`, which [`read`] takes back exactly.
pub fn write(mut out: impl Write, table: &ParticleTable, accelerations: &[DVec3]) -> io::Result<()> {
    writeln!(out, "{},ax,ay,az", NAMES.join(","))?;
    for ((m, x, v), a) in table.iter().zip(accelerations) {
        write_row(&mut out, [m, x.x, x.y, x.z, v.x, v.y, v.z, a.x, a.y, a.z])?;
    }
    Ok(())
}
