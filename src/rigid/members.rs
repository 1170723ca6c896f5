//! Adding, finding and removing bodies.

use std::rc::Rc;
use std::sync::Arc;

use super::{Bodies, BodyBuffers, BodyHandle, encode};
use crate::scene::{BodyKind, BodyRef, LoadedBody, Motion};
use crate::shaders::rigid::CollideNarrow;
use crate::shaders::{Collider, Mass};
use crate::shapes::Geometry;
use crate::{Error, Result};

/// A body, as the host keeps it.
#[derive(Clone)]
pub(super) struct Member {
    pub kind: Arc<BodyKind>,
    /// The slot of each of its parts.
    pub colliders: Rc<[u32]>,
}

impl Member {
    pub fn is_dynamic(&self) -> bool {
        self.kind.body.motion == Motion::Dynamic
    }
}

/// What the bodies of one kind have in common on the device.
pub(super) struct Template {
    mass: Mass,
    colliders: Vec<Collider>,
}

impl Bodies {
    pub fn count(&self) -> usize {
        self.members.free.in_use()
    }

    /// It changes whenever a body is added or removed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Each body, with the collider slots of its parts.
    pub fn iter(&self) -> impl Iterator<Item = (BodyHandle, &Arc<BodyKind>, &[u32])> {
        self.members.iter().map(|(index, generation, it)| (BodyHandle { index, generation }, &it.kind, &*it.colliders))
    }

    pub fn is_dynamic(&self, body: BodyHandle) -> bool {
        self.member(body).is_ok_and(Member::is_dynamic)
    }

    pub fn find(&self, body: &BodyRef) -> Result<BodyHandle> {
        match body {
            BodyRef::Number(number) => {
                self.member(BodyHandle::from_number(*number)).map(|_| BodyHandle::from_number(*number))
            }
            BodyRef::Name(name) => (self.iter().find(|(_, kind, _)| kind.body.name.as_ref() == Some(name)))
                .map(|(handle, ..)| handle)
                .ok_or_else(|| Error::input(name, "no body has this name")),
        }
    }

    /// Adds all of them or none. Also says whether the buffers were replaced.
    pub fn add(&mut self, bodies: &[LoadedBody]) -> Result<(Vec<BodyHandle>, bool)> {
        let (templates, is_replaced) = self.admit(bodies).inspect_err(|_| self.shapes.take_back())?;
        let (frame, runs) = (self.frame, bodies.chunk_by(|a, b| Arc::ptr_eq(&a.kind, &b.kind)));
        let mut handles = Vec::with_capacity(bodies.len());
        for (alike, template) in runs.zip(&templates) {
            for LoadedBody { kind, state } in alike {
                let colliders: Rc<[u32]> = kind.parts.iter().map(|_| self.colliders.take()).collect();
                let (index, generation) =
                    self.members.insert(Member { kind: kind.clone(), colliders: colliders.clone() });
                self.describe(BodyHandle { index, generation }, &colliders, template);
                let pending = self.pending.get_mut();
                pending.poses.push(index, encode::pose(&frame, kind, state));
                pending.velocities.push(index, encode::velocity(&frame, state));
                handles.push(BodyHandle { index, generation });
            }
        }
        self.newcomers.update(|count| count + bodies.len());
        self.revision += 1;
        Ok((handles, is_replaced))
    }

    /// Checks them and makes room. Gives a template for each run of one kind.
    fn admit(&mut self, bodies: &[LoadedBody]) -> Result<(Vec<Template>, bool)> {
        let (mut number, mut templates, mut colliders) = (self.count(), Vec::new(), 0);
        crate::limits::BODIES.check(number + bodies.len(), "bodies")?;
        for alike in bodies.chunk_by(|a, b| Arc::ptr_eq(&a.kind, &b.kind)) {
            let refusal = |number, cause| Error::input(format!("body {number}"), cause);
            templates.push(self.template(&alike[0].kind).map_err(|cause| refusal(number, cause))?);
            for body in alike {
                encode::check_state(&self.frame, body).map_err(|cause| refusal(number, cause))?;
                (number, colliders) = (number + 1, colliders + body.kind.parts.len());
            }
        }
        Ok((templates, self.make_room(bodies.len(), colliders)?))
    }

    /// Removes all of them or none. One may be named twice. Says whether the buffers were replaced.
    pub fn remove(&mut self, handles: &[BodyHandle]) -> Result<bool> {
        handles.iter().try_for_each(|handle| self.member(*handle).map(drop))?;
        for &handle in handles {
            let Ok(Member { kind, colliders }) = self.member(handle).cloned() else { continue };
            self.remove_joints_of(handle)?;
            self.members.remove(handle.index);
            let pending = self.pending.get_mut();
            pending.masses.push(handle.index, Default::default());
            pending.velocities.push(handle.index, Default::default());
            for (&slot, part) in colliders.iter().zip(&kind.parts) {
                self.hulls -= usize::from(matches!(part.geometry, Geometry::Hull(_)));
                self.meshes -= usize::from(matches!(part.geometry, Geometry::Mesh(_)));
                pending.colliders.push(slot, encode::removed_collider(handle));
                self.colliders.give_back(slot);
            }
            self.revision += 1;
        }
        if self.shapes.is_swollen() { self.repack() } else { Ok(false) }
    }

    /// Forgets the hulls and meshes of bodies that have gone.
    fn repack(&mut self) -> Result<bool> {
        let (mut shapes, mut moved) = (self.shapes.emptied()?, Vec::new());
        for (BodyHandle { index, generation }, kind, slots) in self.iter() {
            for (slot, part) in slots.iter().zip(&kind.parts) {
                let collider = encode::collider(&self.frame, kind, part, shapes.add(part, kind.mass.centre));
                moved.push((*slot, Collider { body: index, generation, ..collider }));
            }
        }
        shapes.buffer()?;
        shapes.take_stock();
        self.shapes = shapes;
        moved.into_iter().for_each(|(slot, collider)| self.pending.get_mut().colliders.push(slot, collider));
        self.make_room(0, 0)
    }

    pub(super) fn member(&self, handle: BodyHandle) -> Result<&Member> {
        self.members.get("body", handle.index, handle.generation)
    }

    /// Checks a kind and keeps its geometry. [`Self::make_room`] must follow.
    pub(super) fn template(&mut self, kind: &BodyKind) -> Result<Template> {
        encode::check_kind(&self.frame, kind)?;
        self.has_contacts |= kind.body.motion == Motion::Dynamic && !kind.parts.is_empty();
        let collider = |part| encode::collider(&self.frame, kind, part, self.shapes.add(part, kind.mass.centre));
        let colliders = kind.parts.iter().map(collider).collect();
        Ok(Template { mass: encode::mass(&self.frame, kind, self.is_in_bath), colliders })
    }

    /// Sends the device all of a body but its state.
    pub(super) fn describe(
        &mut self,
        BodyHandle { index, generation }: BodyHandle,
        slots: &[u32],
        template: &Template,
    ) {
        let pending = self.pending.get_mut();
        pending.masses.push(index, template.mass);
        for (slot, collider) in slots.iter().zip(&template.colliders) {
            pending.colliders.push(*slot, Collider { body: index, generation, ..*collider });
            self.hulls += usize::from(collider.shape.kind == CollideNarrow::HULL);
            self.meshes += usize::from(collider.shape.kind == CollideNarrow::MESH);
        }
    }

    /// For so many more. Says whether the buffers were replaced.
    pub(super) fn make_room(&mut self, bodies: usize, colliders: usize) -> Result<bool> {
        let (bodies, colliders) = (self.members.free.slots_after(bodies), self.colliders.slots_after(colliders));
        self.wake_machine()?;
        let (old, geometry) = (self.journal.machine(|machine| machine.bodies.clone()), self.shapes.buffer()?.clone());
        let new = BodyBuffers { geometry, ..old.with_room(&self.journal, bodies, colliders)? };
        let is_replaced = !new.is_same_as(&old);
        self.journal.machine(|machine| {
            // The contacts' buffers come first, so that a failure leaves none too short.
            if self.has_contacts && machine.contacts.fit_colliders(&machine.gpu, new.colliders.len())? {
                machine.programs = None;
            }
            if is_replaced { machine.set_bodies(new) } else { Ok(()) }
        })?;
        Ok(is_replaced)
    }
}
