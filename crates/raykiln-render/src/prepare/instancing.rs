//! Decides which instances are worth keeping. Rays traverse a copy faster than an instance, but each copy takes memory.

use std::collections::{HashMap, HashSet};

use raykiln_scene::{Instances, Object, Shape};

/// Instances that expand to no more shapes than this are replaced by copies.
const FEW_SHAPES: usize = 32;

/// Inside instanced objects, further instances are replaced by up to this many shapes in all, which saves a level of traversal.
pub const NESTED_COPIES: usize = 1 << 15;

/// Identifies a shared object.
pub fn address(object: &Object) -> usize {
    std::ptr::from_ref(object).addr()
}

/// The addresses of the shared objects that have exactly one instance, such as most models.
pub fn used_once(objects: &[Object]) -> HashSet<usize> {
    fn count(object: &Object, uses: &mut HashMap<usize, usize>) {
        object.shape.members().iter().for_each(|member| count(member, uses));
        if let Shape::Instances(Instances { object: shared, placements }) = &object.shape {
            if !uses.contains_key(&address(shared)) {
                count(shared, uses);
            }
            // An empty list of placements must not look like the one use.
            *uses.entry(address(shared)).or_default() += if placements.len() == 1 { 1 } else { 2 };
        }
    }
    let mut uses = HashMap::new();
    objects.iter().for_each(|object| count(object, &mut uses));
    uses.into_iter().filter_map(|(address, count)| (count == 1).then_some(address)).collect()
}

/// Returns true if some instances expand to so few shapes that copies are better.
pub fn is_worth_copying(instances: &Instances) -> bool {
    room_after_copies(instances, FEW_SHAPES).is_some()
}

/// What is left of `room` for some shapes after the copies of some instances, if they fit.
pub fn room_after_copies(instances: &Instances, room: usize) -> Option<usize> {
    instances.placements.iter().try_fold(room, |room, _| room_after(&instances.object, room))
}

fn room_after(object: &Object, room: usize) -> Option<usize> {
    let room = room.checked_sub(object.shape.item_count().max(1))?;
    let mut parts = object.clips.iter().map(|clip| &clip.solid).chain(object.shape.members());
    let room = parts.try_fold(room, |room, part| room_after(part, room))?;
    if let Shape::Instances(inner) = &object.shape { room_after_copies(inner, room) } else { Some(room) }
}
