//! Loading cloths, and what each vertex is tied to.

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3};

use super::catalogue::Catalogue;
use super::skin::Skin;
use super::{Assets, Cloth, Follow, LoadedScene, Named, Pin, PinGroup, Region};
use crate::formats::mesh::{Influence, Mesh};
use crate::{Error, Result};

/// A cloth with its files read.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadedCloth {
    /// The entry.
    pub cloth: Cloth,
    /// Its shape at rest, before it is turned and placed. Cloths from one source share it.
    pub mesh: Arc<Mesh>,
    /// The bytes of its image.
    pub texture: Option<Arc<[u8]>>,
    /// What it follows as a whole.
    pub frame: Carrier,
    /// One for each vertex that is pinned or limited. Of two pins on one vertex, the later counts.
    pub ties: Vec<Tie>,
}

/// Something that moves cloth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    /// The cloth's own frame, which stays put unless it is moved.
    Own,
    /// A body, by its place in the loaded scene.
    Body(usize),
    /// A figure, and one of its bones.
    Bone(usize, usize),
}

/// Holds a vertex near to where a blend of carriers takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tie {
    /// Its index in the mesh.
    pub vertex: u32,
    /// The carriers, with weights that add up to 1.
    pub carriers: [(Carrier, f32); 4],
    /// Zero for a pin.
    pub max_distance: Option<f64>,
}

impl Carrier {
    /// As a blend.
    pub(crate) fn alone(self) -> [(Self, f32); 4] {
        [1.0, 0.0, 0.0, 0.0].map(|weight| (self, weight))
    }
}

impl LoadedCloth {
    /// Where a point of the mesh starts in the scene.
    pub fn place(&self, point: DVec3) -> DVec3 {
        self.cloth.position + self.cloth.rotation * point
    }
}

/// What a [`Follow`] names.
#[derive(Clone, Copy)]
enum Leader {
    Rigid(Carrier),
    Skin(usize),
}

/// Loads the scene's cloths, once its bodies and figures are loaded.
pub(super) fn load(loaded: &LoadedScene, assets: &Assets, body_names: Catalogue<usize>) -> Result<Vec<LoadedCloth>> {
    let figure_names = Catalogue::of_firsts(&mut loaded.figures.iter().map(|it| it.figure.name.as_deref()));
    let mut dresser = Dresser { scene: loaded, body_names, figure_names, skins: Catalogue::default() };
    let (mut cloths, mut meshes) = (Vec::new(), Catalogue::default());
    for (index, cloth) in loaded.scene.cloths.iter().enumerate() {
        let path = format!("cloths[{index}]");
        let make = || cloth.mesh.load(&format!("{path}.mesh"), assets);
        let (source, twin) = meshes.entry(&cloth.mesh.fingerprint(), || (&cloth.mesh, make()));
        let mesh = if **source == cloth.mesh { twin.clone() } else { make() }?;
        let texture = cloth.texture.as_ref().map(|name| assets.image(name)).transpose()?.or(mesh.texture.clone());
        let cloth = Cloth { rotation: cloth.rotation.normalize(), ..cloth.clone() };
        let mut cloth = LoadedCloth { cloth, mesh, texture, frame: Carrier::Own, ties: Vec::new() };
        dresser.tie(&mut cloth, &path)?;
        cloths.push(cloth);
    }
    Ok(cloths)
}

struct Dresser<'a> {
    scene: &'a LoadedScene,
    body_names: Catalogue<usize>,
    figure_names: Catalogue<usize>,
    /// For each file and animation.
    skins: Catalogue<Skin>,
}

impl Dresser<'_> {
    fn tie(&mut self, loaded: &mut LoadedCloth, path: &str) -> Result<()> {
        let leader = self.leader(loaded.cloth.follow.as_ref(), path)?.unwrap_or(Leader::Rigid(Carrier::Own));
        let (mut own_skin, every_vertex) = (None, 0..loaded.mesh.positions.len() as u32);
        loaded.frame = match leader {
            Leader::Rigid(carrier) => carrier,
            Leader::Skin(figure) => {
                own_skin = self.put_on(loaded, figure, path)?.map(|influences| (figure, influences));
                Carrier::Bone(figure, self.scene.figures[figure].rig.root())
            }
        };
        let cloth = &loaded.cloth;
        let (mut ties, mut places) = (Vec::new(), vec![None; every_vertex.len()]);
        let mut hold = |dresser: &mut Self, vertices: Vec<u32>, leader, max_distance: &dyn Fn(u32) -> Option<f64>| {
            let carriers = dresser.carriers(loaded, &vertices, leader, own_skin.as_ref());
            for (vertex, carriers) in vertices.into_iter().zip(carriers) {
                let tie = Tie { vertex, carriers, max_distance: max_distance(vertex) };
                let place = *places[vertex as usize].get_or_insert(ties.len());
                if place < ties.len() { ties[place] = tie } else { ties.push(tie) }
            }
        };
        if cloth.max_distance.is_some() || cloth.backstop.is_some() {
            let paint = cloth.max_distance_paint.map(|_| colors(loaded, &format!("{path}.maxDistancePaint")));
            let paint = cloth.max_distance_paint.zip(paint.transpose()?);
            let share =
                |vertex| paint.map_or(1.0, |(channel, colors)| colors[vertex as usize][channel as usize].max(0.0));
            hold(self, every_vertex.collect(), leader, &|vertex| {
                cloth.max_distance.map(|most| most * f64::from(share(vertex)))
            });
        }
        let mut singles = Vec::new();
        for (index, pin) in cloth.pins.iter().enumerate() {
            let path = || format!("{path}.pins[{index}]");
            match pin {
                Pin::Vertex(vertex) => singles.push(vertex_in_range(loaded, *vertex, path)?),
                Pin::Group(group) => {
                    if !singles.is_empty() {
                        hold(self, std::mem::take(&mut singles), leader, &|_| Some(0.0));
                    }
                    let own_leader = self.leader(group.follow.as_ref(), &path())?;
                    hold(self, group.choose(loaded, &path())?, own_leader.unwrap_or(leader), &|_| Some(0.0));
                }
            }
        }
        hold(self, singles, leader, &|_| Some(0.0));
        loaded.ties = ties;
        Ok(())
    }

    fn leader(&self, follow: Option<&Follow>, path: &str) -> Result<Option<Leader>> {
        let Some(Follow { body, figure, bone }) = follow else { return Ok(None) };
        let place = |key| format!("{path}.follow{key}");
        Ok(Some(match (body, figure.is_some() || bone.is_some()) {
            (Some(body), false) => {
                let names = self.scene.bodies.iter().map(|body| body.kind.body.name.as_deref());
                Leader::Rigid(Carrier::Body(body.numbered(&self.body_names).find(names, "bodies", &place(".body"))?))
            }
            (None, true) => {
                let names = self.scene.figures.iter().map(|it| it.figure.name.as_deref());
                let figure = figure.as_ref().map_or(Named::Index(0), |it| it.numbered(&self.figure_names));
                let figure = figure.find(names, "figures", &place(".figure"))?;
                let bone = bone
                    .as_ref()
                    .map(|bone| self.scene.figures[figure].find_bone(bone, &place(".bone")))
                    .transpose()?;
                bone.map_or(Leader::Skin(figure), |bone| Leader::Rigid(Carrier::Bone(figure, bone)))
            }
            _ => return Err(Error::input(place(""), "needs either a body, or a figure or bone")),
        }))
    }

    /// Poses a garment that has a skin of its own on the figure's bones of the same names, and gives its influences.
    fn put_on(&self, loaded: &mut LoadedCloth, figure: usize, path: &str) -> Result<Option<Vec<Influence>>> {
        let (Some(rig), figure) = (loaded.mesh.rig.clone(), &self.scene.figures[figure]) else { return Ok(None) };
        if loaded.cloth.position != DVec3::ZERO
            || loaded.cloth.rotation != DQuat::IDENTITY
            || loaded.cloth.mesh.scale.is_some()
        {
            return Err(Error::input(path, "is placed by its skin, so it takes no position, rotation or mesh.scale"));
        }
        let place = format!("{path}.mesh");
        let named = |(index, name): (usize, Option<String>)| name.map_or(Named::Index(index), Named::Name);
        let names = rig.bones.iter().map(|bone| bone.name.clone()).enumerate().map(named);
        let bones = names.map(|name| figure.find_bone(&name, &place)).collect::<Result<Vec<_>>>()?;
        let poses = figure.bone_matrices(0.0);
        let skin: Vec<DMat4> = std::iter::zip(&bones, &rig.bones).map(|(&at, own)| poses[at] * own.from_mesh).collect();
        let mesh = Arc::make_mut(&mut loaded.mesh);
        for (position, influence) in mesh.positions.iter_mut().zip(&rig.influences) {
            *position = influence.blend(&skin).transform_point3(*position);
        }
        let renumber = |it: &Influence| Influence { bones: it.bones.map(|bone| bones[bone as usize] as u32), ..*it };
        Ok(Some(rig.influences.iter().map(renumber).collect()))
    }

    fn carriers(
        &mut self,
        loaded: &LoadedCloth,
        vertices: &[u32],
        leader: Leader,
        own_skin: Option<&(usize, Vec<Influence>)>,
    ) -> Vec<[(Carrier, f32); 4]> {
        let on =
            |figure, it: &Influence| [0, 1, 2, 3].map(|k| (Carrier::Bone(figure, it.bones[k] as usize), it.weights[k]));
        match (leader, own_skin) {
            (Leader::Rigid(carrier), _) => vec![carrier.alone(); vertices.len()],
            (Leader::Skin(figure), Some((wearer, influences))) if figure == *wearer => {
                vertices.iter().map(|&vertex| on(figure, &influences[vertex as usize])).collect()
            }
            (Leader::Skin(_), _) if vertices.is_empty() => Vec::new(),
            (Leader::Skin(index), _) => {
                let figure = &self.scene.figures[index];
                let key = format!("{} {}", figure.animation.map_or(0, |index| index + 1), figure.figure.file);
                let (skin, to_model) = (self.skins.entry(&key, || Skin::new(figure)), figure.placement().inverse());
                let start =
                    |vertex: u32| to_model.transform_point3(loaded.place(loaded.mesh.positions[vertex as usize]));
                vertices.iter().map(|&vertex| on(index, &figure.rig.influences[skin.nearest(start(vertex))])).collect()
            }
        }
    }
}

fn colors<'a>(loaded: &'a LoadedCloth, place: &str) -> Result<&'a [[f32; 3]]> {
    let colors = Some(&loaded.mesh.colors[..]).filter(|colors| !colors.is_empty());
    colors.ok_or_else(|| Error::input(place, "needs vertex colours, and the mesh has none"))
}

fn vertex_in_range(loaded: &LoadedCloth, vertex: u64, place: impl Fn() -> String) -> Result<u32> {
    let count = loaded.mesh.positions.len();
    if vertex >= count as u64 {
        return Err(Error::input(place(), format!("vertex {vertex} is out of range: the mesh has {count}, from 0")));
    }
    Ok(vertex as u32)
}

impl PinGroup {
    fn choose(&self, loaded: &LoadedCloth, path: &str) -> Result<Vec<u32>> {
        let listed = self.vertices.iter().map(|&vertex| vertex_in_range(loaded, vertex, || format!("{path}.vertices")));
        let mut chosen = listed.collect::<Result<Vec<_>>>()?;
        if let Some(Region { min, max }) = self.region {
            // A face of the box may pass exactly through vertices.
            let slack = 1e-9 * min.abs().max(max.abs()).min(DVec3::splat(1e3)).max_element();
            let is_inside = |point: DVec3| point.clamp(min.min(max), max.max(min)).distance(point) <= slack;
            let starts = loaded.mesh.positions.iter().map(|position| loaded.place(*position));
            chosen.extend((0..).zip(starts).filter(|it| is_inside(it.1)).map(|it| it.0));
        }
        if let Some(channel) = self.painted {
            let is_painted = |color: &[f32; 3]| color[channel as usize] > 0.5 && color.iter().any(|part| *part < 0.5);
            chosen.extend((0..).zip(colors(loaded, path)?).filter(|it| is_painted(it.1)).map(|it| it.0));
        }
        if chosen.is_empty() { Err(Error::input(path, "chooses no vertex")) } else { Ok(chosen) }
    }
}
