//! Bindings for JavaScript: conversions only.

mod embed;
mod env;
mod gpu;
mod grade;
mod judge;
mod stats;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Error, Result};

/// Thrown as a real `Error`, with a `code` that says who can mend it.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Input(_) => "invalid_input",
            Error::Limit(_) | Error::Oversized(_) => "limit_exceeded",
            Error::Model(_) => "bad_model",
        };
        let thrown = js_sys::Error::new(&error.to_string());
        thrown.set_name("PushbackError");
        // Setting a property on a fresh object cannot fail.
        let _ = js_sys::Reflect::set(&thrown, &"code".into(), &code.into());
        thrown.into()
    }
}

/// Reads an argument, naming the field at fault. It goes by way of JSON, so that a getter that
/// throws or a value that holds itself is an error and not a trap.
fn read<T: Tsify + DeserializeOwned>(value: &Ts<T>) -> Result<T> {
    let json =
        js_sys::JSON::stringify(&value.js_value()).ok().and_then(|json| JsValue::from(json).as_string());
    let json = json.ok_or_else(|| Error::input("expected a value that JSON can hold"))?;
    let json = mend_surrogates(json);
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&json)).map_err(|cause| {
        let message = cause.to_string();
        // The position is in our own JSON, which the caller never saw.
        Error::input(message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause))
    })
}

/// A reply cut by a token limit can end in half a surrogate pair, which Rust's strings cannot hold.
/// `JSON.stringify` escapes those halves, and no other character from `\ud000` up.
fn mend_surrogates(json: String) -> String {
    if !json.contains("\\ud") {
        return json;
    }
    let mend = |piece: &str| {
        let mut parts = piece.split("\\ud");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |mended, part| mended + "\u{fffd}" + part.get(3..).unwrap_or_default())
    };
    json.split("\\\\").map(mend).collect::<Vec<_>>().join("\\\\")
}

fn read_all<T: Tsify + DeserializeOwned>(values: &[Ts<T>]) -> Result<Vec<T>> {
    values.iter().map(read).collect()
}

fn write<T: Tsify + Serialize>(value: &T) -> Result<Ts<T>> {
    let json = serde_json::to_string(value).map_err(Error::model)?;
    js_sys::JSON::parse(&json).map(Ts::new_unchecked).map_err(|_| Error::model("a result is not valid JSON"))
}
