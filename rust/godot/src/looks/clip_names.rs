//! Guesses from the names of clips what each is for, and which direction a sprite animation faces.

use std::ops::Range;

use glam::IVec2;

use super::kinds::LookSettings;

/// Each list of stems starts with the best match. A stem also matches a longer word, such as
/// "walking".
const IDLE: &[&str] = &["idle", "stand", "breath", "hover"];
const WALK: &[&str] = &[
    "walk", "run", "jog", "move", "moving", "sprint", "fly", "swim", "crawl", "hop",
];
const RUN: &[&str] = &["run", "jog", "sprint"];
const ATTACK: &[&str] = &[
    "attack", "melee", "punch", "bite", "slash", "strike", "swing", "shoot",
];
const SHOOT: &[&str] = &["shoot", "shot", "fire", "cast", "throw", "attack", "melee"];
const DEATH: &[&str] = &["death", "die", "dying", "dead"];
const CLIMB: &[&str] = &["climb", "ladder"];
const FALL: &[&str] = &["falling", "fall", "air", "jump"];
/// A clip with one of these words in its name is chosen only if no other clip fits.
const VARIANTS: &[&str] = &[
    "back", "block", "crouch", "jump", "land", "lie", "pose", "sit", "strafe",
];

/// A clip that is named after one of these moves only that part of the body, and is no walk.
const BODY_PARTS: &[&str] = &[
    "arm", "arms", "eye", "eyes", "hand", "hands", "head", "jaw", "mouth", "tail",
];
pub const PURPOSES: [&str; 6] = ["Idle", "Walk", "Attack", "Death", "Climb", "Fall"];
/// Most looks have no clips for the purposes after this many, so nobody is warned about those.
const EXPECTED: usize = 4;

/// The name of the clip for each of the [`PURPOSES`].
pub type ChosenClips = [Option<String>; 6];

/// Returns a clip for each of the [`PURPOSES`], and a warning for each that is missing.
pub fn choose(names: &[String], settings: &LookSettings) -> (ChosenClips, Vec<String>) {
    let attack = if settings.keeps_distance {
        SHOOT
    } else {
        ATTACK
    };
    let mut chosen = [IDLE, WALK, attack, DEATH, CLIMB, FALL].map(|stems| guess(names, stems));
    // A clip such as "fall_dead" ends on the ground, so it does not suit an agent in the air.
    chosen[5] = chosen[5].filter(|&name| guess(std::slice::from_ref(name), DEATH).is_none());
    if let ([None, None, None, None, ..], [only]) = (chosen, names) {
        chosen[1] = Some(only);
    }
    let mut warnings = Vec::new();
    for ((clip, asked), property) in chosen.iter_mut().zip(&settings.animations).zip(PURPOSES) {
        let asked = asked.to_string();
        match names.iter().find(|name| **name == asked) {
            Some(name) => *clip = Some(name),
            None if !asked.is_empty() => warnings.push(format!(
                "{property} Animation is \"{asked}\", and there is no such clip."
            )),
            None => {}
        }
    }
    // A look may simply have no such clip. Only an unused clip could be the one that was meant.
    if names.iter().any(|name| !chosen.contains(&Some(name))) {
        let missing = (chosen.iter().zip(&settings.animations).zip(PURPOSES))
            .take(EXPECTED)
            .filter(|((clip, asked), _)| clip.is_none() && asked.is_empty());
        for (_, property) in missing {
            warnings.push(format!(
                "No clip has a name that fits {property} Animation. Choose one."
            ));
        }
    }
    (chosen.map(|clip| clip.cloned()), warnings)
}

pub fn guess_run(names: &[String]) -> Option<&String> {
    guess(names, RUN)
}

fn guess<'a>(names: &'a [String], stems: &[&str]) -> Option<&'a String> {
    let sort_key = |name: &str| {
        // The part before a slash or a bar is the name of a library or an armature. It counts only
        // if the rest says nothing, as in Mixamo's "Walking/mixamo_com".
        let mut parts = name.rsplit(['/', '|']).map(lowercase_words);
        let words = parts.find(|words| !words.iter().all(|word| is_filler(word)))?;
        let is_in = |stem: &&str| {
            words
                .iter()
                .any(|word| word.starts_with(stem) || word.ends_with(stem) && stem.len() > 3)
        };
        let rank = stems.iter().position(is_in)?;
        let moves_one_part = stems[rank].starts_with("mov")
            && words.iter().any(|word| BODY_PARTS.contains(&word.as_str()));
        let others = (words.iter()).filter(|word| !stems.iter().any(|stem| word.starts_with(stem)));
        (!moves_one_part).then(|| (VARIANTS.iter().any(is_in), rank, others.count()))
    };
    let fitting = names
        .iter()
        .filter_map(|name| Some((sort_key(name)?, name)));
    fitting.min().map(|(_, name)| name)
}

/// Returns whether a word belongs to the names that exporters give every clip.
fn is_filler(word: &str) -> bool {
    const FILLERS: &[&str] = &[
        "action",
        "anim",
        "animation",
        "armature",
        "base",
        "com",
        "default",
        "layer",
        "mixamo",
        "take",
        "unreal",
    ];
    FILLERS.contains(&word) || word.chars().all(char::is_numeric)
}

fn lowercase_words(name: &str) -> Vec<String> {
    words(name)
        .into_iter()
        .map(|word| name[word].to_lowercase())
        .collect()
}

/// Splits a name into its base and its direction, with y pointing down. The direction is at the end
/// or else at the start, and is zero if the name has none.
pub fn split_direction(name: &str) -> (&str, IVec2) {
    let words = words(name);
    let (count, last) = leading_direction(words.iter().rev().map(|word| &name[word.clone()]));
    // A number may come first, as in "45_front_left_walk". A single letter at the start is more
    // often an initial than a direction.
    let texts = words.iter().map(|word| &name[word.clone()]);
    let numbers = texts
        .clone()
        .take_while(|word| word.chars().all(char::is_numeric))
        .count();
    let (skipped, first) = leading_direction(texts.skip(numbers).take_while(|word| word.len() > 1));
    match (count, skipped) {
        (0, 0) => (name, IVec2::ZERO),
        // An animation whose name is only a direction is taken to be a walk.
        _ if count == words.len() => ("walk", last),
        (0, _) => (
            &name[words.get(numbers + skipped).map_or(0, |word| word.start)..],
            first,
        ),
        _ => (&name[..words[words.len() - count - 1].end], last),
    }
}

/// Returns how many of the first words name a direction, and that direction.
fn leading_direction<'a>(words: impl Iterator<Item = &'a str>) -> (usize, IVec2) {
    let (mut count, mut direction, mut is_side) = (0, IVec2::ZERO, false);
    for word in words.map(str::to_lowercase) {
        match direction_of(&word) {
            _ if word == "side" && !is_side => is_side = true,
            Some(step) if step * direction == IVec2::ZERO => direction += step,
            _ => break,
        }
        count += 1;
    }
    // A view from the side faces right, unless another word says left.
    (
        count,
        direction + IVec2::X * i32::from(is_side && direction.x == 0),
    )
}

fn direction_of(word: &str) -> Option<IVec2> {
    let single = |word: &str| match word {
        "right" | "east" | "r" | "e" => Some(IVec2::X),
        "left" | "west" | "l" | "w" => Some(IVec2::NEG_X),
        "down" | "south" | "front" | "d" | "s" => Some(IVec2::Y),
        "up" | "north" | "back" | "u" | "n" => Some(IVec2::NEG_Y),
        _ => None,
    };
    let pair = |(index, _)| {
        let (first, second) = (single(&word[..index])?, single(&word[index..])?);
        (first * second == IVec2::ZERO).then_some(first + second)
    };
    single(word).or_else(|| word.char_indices().find_map(pair))
}

/// Splits a name into runs of letters or of digits. A capital after a lowercase letter starts a new
/// word.
fn words(name: &str) -> Vec<Range<usize>> {
    let (mut words, mut last) = (Vec::<Range<usize>>::new(), ' ');
    for (index, letter) in name.char_indices() {
        let continues_word = last.is_alphanumeric()
            && last.is_numeric() == letter.is_numeric()
            && !(last.is_lowercase() && letter.is_uppercase());
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if continues_word => word.end += letter.len_utf8(),
            _ => words.push(index..index + letter.len_utf8()),
        }
        last = letter;
    }
    words
}
