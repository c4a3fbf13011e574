//! The conditions of `LANGUAGE.md` that look beyond a call's text, and the pattern `param:`. Each is defined on its own,
//! for a doc whose trigger has fired.

pub mod check;
pub mod edit;
pub mod parameter;
pub mod when;
