//! The `cmd:` pattern, from the section "Commands" of `LANGUAGE.md`.

use super::Word;
use super::pattern::wildcard;

/// Whether the words of a pattern meet those of a command, by the rules that hold for every program.
pub fn matches_as_typed(pattern: &[Word], command: &[Word]) -> bool {
    let ([wanted, words @ ..], [program, arguments @ ..]) = (pattern, command) else { return false };
    let mut in_order = Vec::new();
    for &word in words {
        if let Some(absent) = word.strip_prefix('!') {
            if absent.split('|').any(|choice| stands_in(choice, arguments)) {
                return false;
            }
        } else if !word.split('|').any(is_option) {
            in_order.push(word);
        } else if !word.split('|').any(|choice| stands_in(choice, arguments)) {
            return false;
        }
    }
    is_one_of(wanted, base_name(program)) && starts_with_operands(&in_order, arguments, false)
}

pub fn base_name(path: Word) -> Word {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

fn is_one_of(word: &str, text: &str) -> bool {
    word.split('|').any(|choice| wildcard(choice, text))
}

fn starts_with_operands(wanted: &[&str], arguments: &[Word], after_dashes: bool) -> bool {
    match (wanted, arguments) {
        ([], _) => true,
        (_, []) => false,
        (_, ["--", rest @ ..]) if !after_dashes => starts_with_operands(wanted, rest, true),
        (_, [option, rest @ ..]) if !after_dashes && is_option(option) => {
            let may_have_value = !option.contains('=') && rest.first().is_some_and(|next| !is_option(next));
            starts_with_operands(wanted, rest, false)
                || (may_have_value && starts_with_operands(wanted, &rest[1..], false))
        }
        ([word, others @ ..], [operand, rest @ ..]) => {
            is_one_of(word, operand) && starts_with_operands(others, rest, after_dashes)
        }
    }
}

fn stands_in(choice: &str, arguments: &[Word]) -> bool {
    if !is_option(choice) {
        return arguments.iter().any(|argument| wildcard(choice, argument));
    }
    let mut options = arguments.iter().take_while(|&&argument| argument != "--").filter(|word| is_option(word));
    options.any(|option| {
        let name = option.split('=').next().unwrap_or(option);
        let in_bundle = choice.len() == 2 && !name.starts_with("--") && name[1..].contains(&choice[1..]);
        wildcard(choice, option) || wildcard(choice, name) || in_bundle
    })
}
