//! Whole numbers, however JSON spells them.

use serde::de::{Deserialize, Deserializer, Error};

/// For `#[serde(deserialize_with)]`: reads `1e6` and `3.0` as the integers that they are.
pub(super) fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(deserializer: D) -> Result<T, D::Error> {
    let number = serde_json::Number::deserialize(deserializer)?;
    let exact = || number.as_f64().map(|real| (real, real as u64)).filter(|&(real, whole)| whole as f64 == real);
    let whole = number.as_u64().or_else(|| exact().map(|(_, whole)| whole));
    let fitting = whole.and_then(|whole| T::try_from(whole).ok());
    fitting.ok_or_else(|| D::Error::custom(format!("{number} is negative, too large or not a whole number")))
}

/// The same for an array of them.
pub(super) fn wholes<'de, D: Deserializer<'de>, const N: usize>(deserializer: D) -> Result<[u32; N], D::Error> {
    let numbers = Vec::<serde_json::Number>::deserialize(deserializer)?;
    let wholes: Vec<u32> = numbers.into_iter().map(whole).collect::<Result<_, _>>().map_err(D::Error::custom)?;
    wholes.try_into().map_err(|wholes: Vec<_>| D::Error::custom(format!("needs {N} numbers, not {}", wholes.len())))
}
