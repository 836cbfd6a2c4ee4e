//! The parts of a model that its reader ignores, collected for one warning.

#[derive(Default)]
pub struct Dropped {
    pub points: usize,
    pub non_finite_points: usize,
    pub lines: usize,
    /// The normals and the texture coordinates that are missing or not finite.
    pub normals: usize,
    pub uvs: usize,
    /// Descriptions of anything else.
    pub others: Vec<String>,
}

impl Dropped {
    pub fn add(&mut self, more: Self) {
        self.points += more.points;
        self.non_finite_points += more.non_finite_points;
        self.lines += more.lines;
        self.normals += more.normals;
        self.uvs += more.uvs;
        more.others.into_iter().for_each(|phrase| self.note(phrase));
    }

    /// Adds a description, unless it is a duplicate or the warning would become too long.
    pub fn note(&mut self, phrase: String) {
        if self.others.len() < 10 && !self.others.contains(&phrase) {
            self.others.push(phrase);
        }
    }

    /// A list such as "1 point and 2 lines". Empty if nothing was dropped.
    pub fn list(&self) -> String {
        let counts = [
            (self.points, "point"),
            (self.non_finite_points, "non-finite point"),
            (self.lines, "line"),
            (self.normals, "missing or non-finite normal"),
            (self.uvs, "missing or non-finite texture coordinate"),
        ];
        let counted = |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let counts = counts.into_iter().filter(|entry| entry.0 > 0).map(counted);
        match &Vec::from_iter(counts.chain(self.others.iter().cloned()))[..] {
            [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
            all => all.concat(),
        }
    }
}

/// Returns true if a text contains NaN or infinity as any C library prints them: `-nan`, `nan(ind)`, `1.#INF`.
pub fn has_non_finite(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["nan", "inf", "1.#"].iter().any(|word| text.contains(word))
}
