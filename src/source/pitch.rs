//! Notes of the equal-tempered scale, with A4 at 440 Hz.

/// The frequency of a MIDI note, where 69 is A4 and one step is a semitone.
pub fn midi_hz(note: f64) -> f64 {
    440.0 * ((note - 69.0) / 12.0).exp2()
}

/// The frequency of a note such as `A4`, `C#3` or `Bb2`, in the octaves from −1 to 10.
pub fn note_hz(name: &str) -> Option<f64> {
    let mut letters = name.trim().chars();
    let natural = "C D EF G A B".find(letters.next().filter(|letter| *letter != ' ')?.to_ascii_uppercase())? as i32;
    let rest = letters.as_str();
    let (shift, octave) = match (rest.strip_prefix(['#', '♯']), rest.strip_prefix(['b', 'B', '♭'])) {
        (Some(octave), _) => (1, octave),
        (_, Some(octave)) => (-1, octave),
        _ => (0, rest),
    };
    let octave = octave.parse().ok().filter(|octave: &i32| (-1..=10).contains(octave))?;
    Some(midi_hz(f64::from(12 * (octave + 1) + natural + shift)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_are_named_in_either_case() {
        assert_eq!(["A4", "a3", " A5 "].map(note_hz), [Some(440.0), Some(220.0), Some(880.0)]);
        assert_eq!(["A#2", "Bb2", "bb2", "B♭2"].map(note_hz), [Some(midi_hz(46.0)); 4]);
        assert_eq!(["C4", "B#3"].map(note_hz), [Some(midi_hz(60.0)); 2]);
        assert_eq!(["", "H4", "A", "A44", "440", "é4"].map(note_hz), [None; 6]);
    }
}
