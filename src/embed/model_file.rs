//! An ONNX file, and the weight files that it names.

use prost::Message;
use prost::bytes::Bytes;
use tract_onnx::pb::tensor_proto::{DataLocation, DataType};
use tract_onnx::pb::{ModelProto, TensorProto};

use crate::{Error, Result};

pub struct ModelFile(ModelProto);

impl ModelFile {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        // From `Bytes` each weight is copied once; from a slice, twice.
        let model = ModelProto::decode(Bytes::from(bytes))
            .map_err(|cause| Error::model(format!("not an ONNX model, or cut short ({cause})")))?;
        let graph =
            model.graph.as_ref().ok_or_else(|| Error::model("not an ONNX model: it holds no graph"))?;
        // tract panics on the other types.
        let readable =
            |code: i32| (1..=DataType::Uint64 as i32).contains(&code) && code != DataType::String as i32;
        if let Some(tensor) = graph.initializer.iter().find(|tensor| !readable(tensor.data_type)) {
            return Err(Error::model(format!(
                "weight {} has ONNX data type {}, which is unsupported: use a float32 or int8 export",
                tensor.name, tensor.data_type
            )));
        }
        Ok(Self(model))
    }

    /// The external weight files still to be attached, relative to the model's folder.
    pub fn missing(&self) -> Vec<String> {
        let tensors = self.0.graph.iter().flat_map(|graph| &graph.initializer);
        let mut names: Vec<String> =
            tensors.filter_map(|tensor| entry(tensor, "location")).map(Into::into).collect();
        names.sort();
        names.dedup();
        names
    }

    pub fn attach(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let tensors = self.0.graph.iter_mut().flat_map(|graph| &mut graph.initializer);
        for tensor in tensors.filter(|tensor| entry(tensor, "location") == Some(name)) {
            let number = |key| entry(tensor, key).map(|value| value.parse::<usize>().unwrap_or(usize::MAX));
            let data = bytes.get(number("offset").unwrap_or(0)..);
            let data = data.and_then(|data| data.get(..number("length").unwrap_or(data.len())));
            let short =
                || Error::model(format!("{name} is cut short: it ends before weight {}", tensor.name));
            tensor.raw_data = data.ok_or_else(short)?.to_vec();
            tensor.data_location = None;
        }
        Ok(())
    }

    pub(super) fn into_complete(self) -> Result<ModelProto> {
        match self.missing().first() {
            Some(name) => {
                Err(Error::model(format!("the model's weights are in {name}, which was not supplied")))
            }
            None => Ok(self.0),
        }
    }
}

fn entry<'a>(tensor: &'a TensorProto, key: &str) -> Option<&'a str> {
    let external = tensor.data_location == Some(DataLocation::External as i32);
    tensor.external_data.iter().find(|entry| external && entry.key == key).map(|entry| entry.value.as_str())
}
