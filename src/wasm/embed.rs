use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::read;
use crate::Result;
use crate::embed::{Embedder, EmbedderSettings, ModelFile};

#[wasm_bindgen]
pub struct OnnxFile(ModelFile);

#[wasm_bindgen]
impl OnnxFile {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        ModelFile::new(bytes).map(Self)
    }

    pub fn missing(&self) -> Vec<String> {
        self.0.missing()
    }

    pub fn attach(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.0.attach(name, bytes)
    }
}

#[wasm_bindgen]
pub struct OnnxEmbedder(pub(super) Embedder);

#[wasm_bindgen]
impl OnnxEmbedder {
    /// Consumes `file`.
    #[wasm_bindgen(constructor)]
    pub fn new(file: OnnxFile, tokenizer: &[u8], settings: Ts<EmbedderSettings>) -> Result<Self> {
        Embedder::new(file.0, tokenizer, read(&settings)?).map(Self)
    }

    #[wasm_bindgen(js_name = runsOnGpu)]
    pub fn runs_on_gpu(&self) -> bool {
        self.0.bert().is_some()
    }

    pub fn embed(&self, texts: Vec<String>) -> Result<Vec<f32>> {
        self.0.embed(&texts)
    }
}
