//! The expansions of a shell word whose value is certain, and what becomes of the others. A variable is written `$NAME`.

use std::collections::BTreeMap;

use super::Word;

/// The variables whose value is certain.
pub(super) type Variables = BTreeMap<Word, Word>;

/// Returns the words that one stands for. A word with a blank is in single quotes, so it stays as it is.
pub(super) fn expand(word: Word, variables: &Variables) -> Vec<Word> {
    if word.contains(' ') {
        return vec![word];
    }
    let value = |typed: Word| variables.get(&typed[1..]).copied().unwrap_or(typed);
    braces(word).into_iter().map(|word| replace_variables(word, &value)).collect()
}

/// Returns an expanded word as a path, in which each unknown part is a wildcard unless the word starts with one.
pub(super) fn as_wildcard(word: Word) -> Word {
    if word.starts_with('$') || word.contains(' ') { word } else { replace_variables(word, &|_| "*") }
}

fn braces(word: Word) -> Vec<Word> {
    let Some((head, rest)) = word.split_once('{') else { return vec![word] };
    let Some((inside, tail)) = rest.split_once('}') else { return vec![word] };
    let range = inside.split_once("..").and_then(|(from, to)| Some(from.parse::<u32>().ok()?..=to.parse().ok()?));
    let choices: Vec<String> = match range {
        Some(numbers) => numbers.map(|number| number.to_string()).collect(),
        None if inside.contains(',') => inside.split(',').map(String::from).collect(),
        None => return vec![word],
    };
    choices.iter().flat_map(|choice| braces(format!("{head}{choice}{tail}").leak())).collect()
}

fn replace_variables(word: Word, value: &dyn Fn(Word) -> Word) -> Word {
    let Some(start) = word.find('$') else { return word };
    let name = word[start + 1..].chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_');
    let end = start + 1 + name.count();
    [&word[..start], value(&word[start..end]), replace_variables(&word[end..], value)].concat().leak()
}
