//! Declared names. Each include file and each macro call is a level, which sees all those below it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use hashbrown::HashMap;

use super::Value;

/// A macro's parameter shares the slot of a name that is passed to it.
pub type Slot<'a> = Rc<RefCell<Value<'a>>>;

/// A place in an array.
pub struct Element<'a> {
    pub array: Slot<'a>,
    /// Its index at each level of arrays within arrays.
    pub path: Vec<usize>,
    /// The element that the array itself stands for, if it is a parameter.
    pub outer: Option<Rc<Element<'a>>>,
}

#[derive(Default)]
pub struct Names<'a> {
    /// Each name's slots, by rising level.
    slots: HashMap<&'a str, Vec<(usize, Slot<'a>)>>,
    /// The names bound at each level above the global one.
    levels: Vec<Vec<&'a str>>,
    /// The parameters that were passed an element, which is set whenever they are.
    stand_ins: Vec<(Weak<RefCell<Value<'a>>>, Rc<Element<'a>>)>,
}

impl<'a> Names<'a> {
    pub fn level(&self) -> usize {
        self.levels.len()
    }

    pub fn enter(&mut self) {
        self.levels.push(Vec::new());
    }

    pub fn leave(&mut self) {
        let level = self.level();
        for name in self.levels.pop().unwrap_or_default() {
            self.slots.get_mut(name).and_then(|slots| slots.pop_if(|it| it.0 == level));
        }
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Slot<'a>> {
        Some(&self.slots.get(name)?.last()?.1)
    }

    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.slots.iter().filter(|it| !it.1.is_empty()).map(|it| *it.0)
    }

    /// Sets a name as seen from a level: there if it `is_local`, and otherwise where it is, or globally.
    pub fn assign(&mut self, name: &'a str, level: usize, is_local: bool, value: Value<'a>) {
        let seen = self.slots.get(name).and_then(|slots| slots.iter().rfind(|it| it.0 <= level));
        match seen.filter(|it| !is_local || it.0 == level) {
            Some((_, slot)) => *slot.borrow_mut() = value,
            None => self.bind(name, if is_local { level } else { 0 }, Rc::new(RefCell::new(value))),
        }
    }

    pub fn bind(&mut self, name: &'a str, level: usize, slot: Slot<'a>) {
        let (level, slots) = (level.min(self.level()), self.slots.entry(name).or_default());
        slots.insert(slots.partition_point(|it| it.0 <= level), (level, slot));
        if let Some(names) = level.checked_sub(1).map(|above| &mut self.levels[above]) {
            names.push(name);
        }
    }

    pub fn element(&self, array: Slot<'a>, path: Vec<usize>) -> Element<'a> {
        Element { outer: self.behind(&array), array, path }
    }

    /// A slot that stands for an element, for as long as it lives.
    pub fn stand_in(&mut self, element: Element<'a>, value: Value<'a>) -> Slot<'a> {
        let slot = Rc::new(RefCell::new(value));
        self.stand_ins.retain(|it| it.0.strong_count() > 0);
        self.stand_ins.push((Rc::downgrade(&slot), Rc::new(element)));
        slot
    }

    /// The element that a name stands for.
    pub fn element_behind(&self, name: &str) -> Option<Rc<Element<'a>>> {
        if self.stand_ins.is_empty() { None } else { self.behind(self.get(name)?) }
    }

    pub fn behind(&self, slot: &Slot<'a>) -> Option<Rc<Element<'a>>> {
        self.stand_ins.iter().rfind(|it| it.0.as_ptr() == Rc::as_ptr(slot)).map(|it| Rc::clone(&it.1))
    }

    /// Removes the innermost meaning of a name.
    pub fn remove(&mut self, name: &str) {
        self.slots.get_mut(name).and_then(Vec::pop);
    }
}
