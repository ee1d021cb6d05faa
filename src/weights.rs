//! Our safetensors files.

use safetensors::{Dtype, SafeTensors};

use crate::embed::kernels::all_below;
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 3;

pub struct Weights<'a> {
    tensors: SafeTensors<'a>,
    what: &'static str,
    pub version: u32,
}

impl<'a> Weights<'a> {
    pub fn open(bytes: &'a [u8], what: &'static str) -> Result<Self> {
        let damaged =
            |cause| Error::model(format!("the {what} is not a safetensors file, or is cut short ({cause})"));
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let version =
            header.metadata().as_ref().and_then(|fields| fields.get("format_version")?.parse().ok());
        let version = version.unwrap_or(0);
        Error::check_version(&format!("the {what}"), version, FORMAT_VERSION)?;
        Ok(Self { tensors: SafeTensors::deserialize(bytes).map_err(damaged)?, what, version })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok()
    }

    /// A tensor's values, and the size of its last dimension.
    fn read<T: bytemuck::Pod>(&self, name: &str, kind: Dtype) -> Result<(Vec<T>, usize)> {
        let tensor = self
            .tensors
            .tensor(name)
            .ok()
            .filter(|tensor| tensor.dtype() == kind && !tensor.data().is_empty());
        let tensor = tensor.ok_or_else(|| self.misshapen(name))?;
        let values = bytemuck::pod_collect_to_vec(tensor.data());
        Ok((values, tensor.shape().last().copied().unwrap_or(1)))
    }

    pub fn floats(&self, name: &str) -> Result<(Vec<f32>, usize)> {
        let (values, width) = self.read::<f32>(name, Dtype::F32)?;
        // No trained weight comes near this, and below it no sum can overflow.
        if all_below(&values, 1e3) { Ok((values, width)) } else { Err(self.misshapen(name)) }
    }

    /// The power to which a head's probabilities are raised for its reward.
    pub fn sharpness(&self) -> Result<f32> {
        Some(self.floats("sharpness")?.0[0])
            .filter(|power| (1.0..=8.0).contains(power))
            .ok_or_else(|| self.misshapen("sharpness"))
    }

    pub fn bytes(&self, name: &str) -> Result<(Vec<i8>, usize)> {
        self.read(name, Dtype::I8)
    }

    pub fn keys(&self, name: &str) -> Result<Vec<u32>> {
        Ok(self.read(name, Dtype::U32)?.0)
    }

    pub fn misshapen(&self, name: &str) -> Error {
        Error::model(format!("the {} has no {name} of the right type and shape", self.what))
    }
}
