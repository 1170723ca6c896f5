//! Wavefront OBJ. Scenes name vertices by their place in the file, which OBJ libraries do not keep.

use glam::{DVec3, Vec2};

use super::polygon::triangulate;
use super::{Mesh, WHITE};
use crate::{Error, Result};

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Mesh> {
    let mut reader = Reader::default();
    let text = String::from_utf8_lossy(bytes);
    for (index, line) in text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).enumerate() {
        reader.line(line).map_err(|cause| Error::input(format!("{name}, line {}", index + 1), cause))?;
    }
    reader.mesh.fill_attributes();
    Ok(reader.mesh)
}

#[derive(Default)]
struct Reader {
    mesh: Mesh,
    uvs: Vec<Vec2>,
}

impl Reader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        match words.next() {
            Some("v" | "V") => self.vertex(&numbers(words)?)?,
            Some("vt" | "VT") => match numbers(words)?[..] {
                [u] => self.uvs.push(Vec2::new(u as f32, 1.0)),
                [u, v, ..] => self.uvs.push(Vec2::new(u as f32, 1.0 - v as f32)),
                [] => return Err("a texture coordinate needs a number".into()),
            },
            Some("f" | "F") => self.face(words)?,
            _ => {}
        }
        self.mesh.check_size()
    }

    fn vertex(&mut self, numbers: &[f64]) -> Result<(), String> {
        let &[x, y, z, ref rest @ ..] = numbers else { return Err("a vertex needs x, y and z".into()) };
        if let [red, green, blue, ..] = *rest {
            self.mesh.colors.resize(self.mesh.positions.len(), WHITE);
            self.mesh.colors.push([red, green, blue].map(|channel| channel as f32));
        }
        self.mesh.positions.push(DVec3::new(x, y, z));
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let corners = words.map(|word| self.corner(word)).collect::<Result<Vec<_>, _>>()?;
        if corners.len() < 3 {
            return Err("a face needs three corners".into());
        }
        let places: Vec<_> = corners.iter().map(|corner| self.mesh.positions[corner.0 as usize]).collect();
        for triangle in triangulate(&places)? {
            let triangle = triangle.map(|corner| corners[corner]);
            if let [Some(a), Some(b), Some(c)] = triangle.map(|corner| corner.1) {
                self.mesh.uvs.resize(self.mesh.triangles.len(), Default::default());
                self.mesh.uvs.push([a, b, c]);
            }
            self.mesh.triangles.push(triangle.map(|corner| corner.0));
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<(u32, Option<Vec2>), String> {
        let mut parts = word.split('/');
        let vertex = index(parts.next().unwrap_or_default(), self.mesh.positions.len(), "vertices")?;
        let uv = parts.next().filter(|part| !part.is_empty());
        let uv = uv.map(|part| index(part, self.uvs.len(), "texture coordinates")).transpose()?;
        Ok((vertex as u32, uv.map(|uv| self.uvs[uv])))
    }
}

fn numbers<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec<f64>, String> {
    // Exporters that follow the system's language write decimal commas.
    let number = |word: &str| word.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    words.map(|word| number(word).ok_or_else(|| format!("`{word}` is not a finite number"))).collect()
}

/// OBJ counts from 1, or back from the latest item.
fn index(word: &str, count: usize, items: &str) -> Result<usize, String> {
    let index = word.parse::<isize>().ok().and_then(|index| match index {
        0.. => (index as usize).checked_sub(1),
        _ => count.checked_add_signed(index),
    });
    index.filter(|&index| index < count).ok_or_else(|| format!("`{word}` is not one of the {count} {items} so far"))
}
