//! Handles, and the slots that they name.

use std::rc::Rc;

use crate::scene::BodyRef;
use crate::snapshot::Draft;
use crate::{Error, Result, Snapshot};

/// Names a body of one world. Once the body is removed, using its handle is an error, even if another takes its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyHandle {
    /// The slot. The scene's bodies have theirs in the scene's order.
    pub index: u32,
    /// How many bodies held the slot before.
    pub generation: u32,
}

/// Names a joint of one world, as a [`BodyHandle`] does a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointHandle {
    /// The slot. The scene's joints have theirs in the scene's order.
    pub index: u32,
    /// How many joints held the slot before.
    pub generation: u32,
}

/// With the generation above them, a handle stays exact in JavaScript for 2²⁹ uses of its slot.
const INDEX_BITS: u32 = 24;

macro_rules! numbered {
    ($($handle:ty),*) => {$(
        impl $handle {
            /// The handle as one number. For one of the scene's own, that is its index.
            pub fn number(self) -> u64 {
                u64::from(self.generation) << INDEX_BITS | u64::from(self.index)
            }

            /// Undoes [`Self::number`].
            pub fn from_number(number: u64) -> Self {
                let generation = (number >> INDEX_BITS).try_into().unwrap_or(u32::MAX);
                Self { index: (number % (1 << INDEX_BITS)) as u32, generation }
            }
        }
    )*};
}
numbered!(BodyHandle, JointHandle);

impl From<BodyHandle> for BodyRef {
    fn from(handle: BodyHandle) -> Self {
        Self::Number(handle.number())
    }
}

/// Items in slots that are used again, each with a generation.
#[derive(Clone)]
pub(super) struct Slots<T> {
    /// Shared with the reads that are under way.
    items: Rc<Vec<(u32, Option<T>)>>,
    pub free: FreeList,
}

impl<T: Clone> Slots<T> {
    pub fn new() -> Self {
        Self { items: Rc::default(), free: FreeList::default() }
    }

    /// There are none unless `free` is for as many slots.
    pub fn of(entries: Vec<(u32, Option<T>)>, free: FreeList) -> Option<Self> {
        (entries.len() == free.slots()).then(|| Self { items: Rc::new(entries), free })
    }

    /// The generation of every slot, and its item.
    pub fn entries(&self) -> &[(u32, Option<T>)] {
        &self.items
    }

    /// Gives the item's slot and generation.
    pub fn insert(&mut self, item: T) -> (u32, u32) {
        let (index, items) = (self.free.take(), Rc::make_mut(&mut self.items));
        items.resize_with(self.free.slots(), || (0, None));
        items[index as usize].1 = Some(item);
        (index, items[index as usize].0)
    }

    /// `noun` names the item in the error for a stale handle.
    pub fn get(&self, noun: &str, index: u32, generation: u32) -> Result<&T> {
        match self.items.get(index as usize) {
            Some((current, Some(item))) if *current == generation => Ok(item),
            Some((current, _)) if *current > generation => Err(Error::input(format!("{noun} {index}"), "was removed")),
            _ => Err(Error::input(format!("{noun} {index}"), "is not in this world")),
        }
    }

    pub fn get_mut(&mut self, noun: &str, index: u32, generation: u32) -> Result<&mut T> {
        self.get(noun, index, generation)?;
        Ok(Rc::make_mut(&mut self.items)[index as usize].1.as_mut().expect("`get` found it"))
    }

    pub fn remove(&mut self, index: u32) -> Option<T> {
        let (generation, item) = &mut Rc::make_mut(&mut self.items)[index as usize];
        *generation = generation.wrapping_add(1);
        self.free.give_back(index);
        item.take()
    }

    /// The items as they now are, which later changes leave alone.
    pub fn frozen(&self) -> Self {
        Self { items: self.items.clone(), free: FreeList::default() }
    }

    /// Each item, with its slot and generation.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, &T)> {
        (0..)
            .zip(self.items.iter())
            .filter_map(|(index, (generation, item))| Some((index, *generation, item.as_ref()?)))
    }
}

/// Hands out slots. One that is given back rests for a step, in which the contacts that name it end.
#[derive(Clone, Default)]
pub(super) struct FreeList {
    slots: u32,
    free: Vec<u32>,
    resting: Vec<u32>,
    /// Whether each slot, once given back, rests for ever.
    is_reserved: Vec<bool>,
}

impl FreeList {
    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.slots += 1;
            self.slots - 1
        })
    }

    pub fn give_back(&mut self, slot: u32) {
        self.resting.push(slot);
    }

    pub fn after_step(&mut self) {
        let Self { free, resting, is_reserved, .. } = self;
        free.extend(resting.extract_if(.., |slot| is_reserved.get(*slot as usize) != Some(&true)));
    }

    pub fn reserve(&mut self, slot: usize) {
        self.is_reserved.resize(self.is_reserved.len().max(slot + 1), false);
        self.is_reserved[slot] = true;
    }

    /// The number of slots, used or not.
    pub fn slots(&self) -> usize {
        self.slots as usize
    }

    /// The same after taking `more`.
    pub fn slots_after(&self, more: usize) -> usize {
        self.slots() + more.saturating_sub(self.free.len())
    }

    pub fn in_use(&self) -> usize {
        self.slots() - self.free.len() - self.resting.len()
    }

    pub fn save(&self, draft: &mut Draft, name: &str) {
        draft.put(&format!("{name}.free"), &self.free);
        draft.put(&format!("{name}.resting"), &self.resting);
    }

    /// Each slot must be `used`, free or resting, and only one of them.
    pub fn saved(snapshot: &Snapshot, name: &str, used: &[u32]) -> Result<Self> {
        let (free, resting) = (snapshot.items(&format!("{name}.free"))?, snapshot.items(&format!("{name}.resting"))?);
        let mut is_unseen = vec![true; used.len() + free.len() + resting.len()];
        if !used
            .iter()
            .chain(&free)
            .chain(&resting)
            .all(|slot| is_unseen.get_mut(*slot as usize).is_some_and(std::mem::take))
        {
            return Err(snapshot.damaged(name));
        }
        Ok(Self { slots: is_unseen.len() as u32, free, resting, is_reserved: Vec::new() })
    }
}
