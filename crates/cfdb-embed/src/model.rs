//! A BERT model whose tokens' vectors are averaged, as those of sentence-transformers are.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

/// The rest of a longer text is not read.
const MOST_TOKENS: usize = 128;

/// About this many tokens go through the model at once.
const BATCH_TOKENS: usize = 512;

pub struct Model {
    tokenizer: Tokenizer,
    bert: BertModel,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self> {
        let text = fs::read(folder.join("config.json")).context("config.json")?;
        let config: Config = serde_json::from_slice(&text).context("config.json")?;
        let (tokenizer, bert) = rayon::join(
            || tokenizer(&folder.join("tokenizer.json"), &config).context("tokenizer.json"),
            || weights(&folder.join("model.safetensors"), &config).context("model.safetensors"),
        );
        Ok(Self { tokenizer: tokenizer?, bert: bert? })
    }

    /// One vector for each text. A batch holds texts of one length, so that no time goes to padding.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let encode =
            |text: &String| self.tokenizer.encode_fast(text.as_str(), true).map_err(|it| anyhow!(it));
        let encodings: Vec<_> = texts.par_iter().map(encode).collect::<Result<_>>()?;
        let mut by_length = BTreeMap::<usize, Vec<usize>>::new();
        for (at, encoding) in encodings.iter().enumerate() {
            by_length.entry(encoding.len().max(1)).or_default().push(at);
        }
        let batches = by_length.iter().flat_map(|(length, places)| places.chunks(BATCH_TOKENS / length));
        let run = |batch: &[usize]| {
            let tokens = Vec::from_iter(batch.iter().map(|&at| encodings[at].get_ids().to_vec()));
            let tokens = Tensor::new(tokens, &Device::Cpu)?;
            let vectors =
                self.bert.forward(&tokens, &tokens.zeros_like()?, None)?.mean(1)?.to_vec2::<f32>()?;
            Ok(Vec::from_iter(batch.iter().copied().zip(vectors)))
        };
        let done: Vec<_> =
            Vec::from_iter(batches).into_par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
        Ok(BTreeMap::from_iter(done.into_iter().flatten()).into_values().collect())
    }
}

fn tokenizer(path: &Path, config: &Config) -> Result<Tokenizer> {
    let mut tokenizer: Tokenizer = fs::read_to_string(path)?.parse().map_err(anyhow::Error::from_boxed)?;
    let max_length = MOST_TOKENS.min(config.max_position_embeddings);
    let truncation = TruncationParams { max_length, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(anyhow::Error::from_boxed)?;
    Ok(tokenizer)
}

fn weights(path: &Path, config: &Config) -> Result<BertModel> {
    let weights = VarBuilder::from_buffered_safetensors(fs::read(path)?, DType::F32, &Device::Cpu)?;
    Ok(BertModel::load(weights, config)?)
}
