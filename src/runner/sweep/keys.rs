//! Reads a TOML table into any struct that derives `Deserialize`, in the words of its author.
//!
//! toml's own reader would say "invalid type: floating point, expected usize". This one says which
//! key holds what, and what would do. It also takes the spellings that people use for one thing:
//! `1e4` for `10000`, and `"F1-SD"` for `"f1sd"`.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use toml::{Table, Value};

/// Longer values are cut short in messages.
const QUOTED: usize = 60;

/// One value or a list of them.
#[derive(serde::Deserialize)]
pub(super) struct Listed<T>(pub Vec<T>);

/// A table as a struct whose fields are all optional. In messages, `prefix` goes before a key, and
/// `others` are the further keys that the table could have had.
pub(super) fn read<T: DeserializeOwned>(
    table: &Table,
    prefix: &str,
    others: &[&str],
) -> Result<T, String> {
    // The entry at fault is the last that was asked for.
    let mut last = (&String::new(), &Value::Boolean(false));
    let entries = table.iter().inspect(|entry| last = *entry);
    let entries = entries.map(|(key, value)| (key.as_str(), Setting::of(key, value)));
    let outcome = T::deserialize(MapDeserializer::new(entries));
    let (key, written) = last;
    outcome.map_err(|fault| match fault {
        Fault::UnknownKey(known) => {
            let known = [known, others].concat().join(", ");
            format!("unknown key `{prefix}{key}`: the keys here are {known}")
        }
        Fault::Needs(needed) => {
            let written = written.to_string();
            let cut = written.chars().nth(QUOTED).map_or("", |_| "…");
            format!("`{prefix}{key}` is {written:.QUOTED$}{cut}, where {needed} is needed")
        }
    })
}

/// The one of `all` that a word names, whatever its capitals, dashes and underscores. The error
/// lists their names.
pub(super) fn choose<T: ToString + Clone>(word: &Value, all: &[T]) -> Result<T, String> {
    let plain = |word: &str| word.to_lowercase().replace(['-', '_'], "");
    let is_named = |one: &&T| word.as_str().map(plain) == Some(plain(&one.to_string()));
    let quoted = Vec::from_iter(all.iter().map(|one| format!("{:?}", one.to_string())));
    all.iter().find(is_named).cloned().ok_or(quoted.join(", "))
}

#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
enum Fault {
    /// With the keys that are known.
    UnknownKey(&'static [&'static str]),
    /// What would do in the value's place, such as "a number".
    Needs(String),
}

impl de::Error for Fault {
    fn custom<T: std::fmt::Display>(needed: T) -> Self {
        Self::Needs(needed.to_string())
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey(known)
    }
}

fn needs<T>(found: Option<T>, needed: &str) -> Result<T, Fault> {
    found.ok_or_else(|| Fault::Needs(needed.into()))
}

/// The value of a key.
struct Setting(Value);

impl Setting {
    fn of(key: &str, value: &Value) -> Self {
        Self(match (key, value) {
            (_, &Value::Float(x)) if x.fract() == 0.0 && x.abs() < 1e15 => {
                return Self::of(key, &Value::Integer(x as i64));
            }
            ("batch_size", word) if choose(word, &["full"]).is_ok() => i32::MAX.into(),
            ("ksd_estimator", Value::Integer(5)) => "biased".into(),
            ("ksd_estimator", Value::Integer(6)) => "unbiased".into(),
            _ => value.clone(),
        })
    }
}

impl IntoDeserializer<'_, Fault> for Setting {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

type Visited<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

/// Each field asks for its own type, and so learns what is needed if the value has another.
impl<'de> Deserializer<'de> for Setting {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        (self.0.deserialize_any(field)).map_err(|error| Fault::Needs(error.message().into()))
    }

    fn deserialize_option<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        field.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        field.visit_bool(needs(self.0.as_bool(), "a plain true or false")?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        let count = self.0.as_integer().and_then(|whole| whole.try_into().ok());
        field.visit_u64(needs(count, "a whole number that is not negative")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        let whole = self.0.as_integer().map(|whole| whole as f64);
        field.visit_f64(needs(self.0.as_float().or(whole), "a number")?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        field.visit_str(needs(self.0.as_str(), "text in quotes")?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        let section = "a section, headed as in [teacher] or [[variant]],";
        needs(self.0.as_table(), section)?;
        self.deserialize_any(field)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, field: V) -> Visited<'de, V> {
        let list = needs(self.0.as_array(), "a list in square brackets")?;
        let entries = list.iter().map(|entry| Self::of("", entry));
        field.visit_seq(SeqDeserializer::new(entries))
    }

    /// The only such struct is [`Listed`].
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, field: V) -> Visited<'de, V> {
        let list = self.0.as_array().cloned().unwrap_or_else(|| vec![self.0]);
        (field.visit_newtype_struct(Self(list.into()))).map_err(|fault| match fault {
            Fault::Needs(one) => Fault::Needs(format!("{one}, or a list of those")),
            other => other,
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &[&str],
        field: V,
    ) -> Visited<'de, V> {
        let name = choose(&self.0, names).map_err(|all| Fault::Needs(format!("one of {all}")));
        field.visit_enum(name?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct
        struct identifier ignored_any
    }
}
