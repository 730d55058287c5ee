//! The decoder, run over a tree of token sequences.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::attention::{FrameMemory, HEAD_WIDTH, SCORE_SCALE};
use crate::decoder::MAX_TOKENS;
use crate::kernels::{Rows, add_scaled, vectorized};
use crate::linear::QuantizedRows;
use crate::projection::Prediction;
use crate::sums::{dot, softmax};
use crate::{Encoding, Token, TokenClass, Whisper, alignment, on_one_thread};

/// Nodes in one pass, which bounds its working memory.
const PASS_SIZE: usize = 128;

/// A token sequence in a [`TokenTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(usize);

/// Token sequences over one window, sharing their prefixes.
///
/// Add nodes with [`Self::child`], then [`Self::evaluate`] them all in one pass
/// in which each attends only to its ancestors. A node's numbers are the same,
/// bit for bit, whichever nodes share its pass.
pub struct TokenTree {
    model: Arc<Whisper>,
    frames: Vec<FrameMemory>,
    log_weights: Vec<f32>,
    audio: Range<usize>,
    nodes: Vec<Node>,
    children: HashMap<(NodeId, Token), NodeId>,
    /// For each block, the key and then the value of each evaluated node.
    keys_and_values: Vec<Rows>,
    /// Nodes before this one have been evaluated.
    pending: usize,
}

struct Node {
    token: Token,
    parent: Option<NodeId>,
    position: usize,
    wanted: bool,
    prediction: Option<Prediction>,
    /// Each alignment head's attention over the audio's frames.
    attention: Vec<f32>,
}

impl TokenTree {
    /// A tree that holds `prompt`, and the node at its end. That node and the first are evaluated.
    pub fn new(model: Arc<Whisper>, encoding: &Encoding, prompt: &[Token]) -> (Self, NodeId) {
        let (blocks, width) = (&model.decoder.blocks, model.width());
        let frames = on_one_thread(|| {
            let frames = QuantizedRows::new(&encoding.frames);
            blocks
                .iter()
                .map(|block| FrameMemory::new(&block.frame_projection.apply_quantized(&frames), width))
                .collect()
        });
        let mut tree = Self {
            frames,
            log_weights: encoding.log_weights.clone(),
            audio: encoding.audio.clone(),
            nodes: Vec::new(),
            children: HashMap::new(),
            keys_and_values: vec![Rows::zeros(0, 2 * width); blocks.len()],
            pending: 0,
            model,
        };
        for (position, &token) in prompt.iter().enumerate() {
            let wanted = position == 0 || position + 1 == prompt.len();
            tree.push(token, position.checked_sub(1).map(NodeId), wanted);
        }
        tree.evaluate();
        (tree, NodeId(prompt.len() - 1))
    }

    /// The node for `parent` followed by `token`, or `None` past the model's longest sequence.
    pub fn child(&mut self, parent: NodeId, token: Token) -> Option<NodeId> {
        if let Some(&known) = self.children.get(&(parent, token)) {
            return Some(known);
        }
        (self.nodes[parent.0].position + 1 < MAX_TOKENS).then(|| {
            let child = self.push(token, Some(parent), true);
            self.children.insert((parent, token), child);
            child
        })
    }

    /// Runs the decoder on every node added since the last call.
    pub fn evaluate(&mut self) {
        while self.pending < self.nodes.len() {
            let end = self.nodes.len().min(self.pending + PASS_SIZE);
            on_one_thread(|| self.run_pass(end));
            self.pending = end;
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Forgets all but the first `count` nodes, and with them their ids.
    pub fn truncate(&mut self, count: usize) {
        self.nodes.truncate(count);
        self.children.retain(|_, child| child.0 < count);
        self.keys_and_values.iter_mut().for_each(|rows| rows.truncate(count));
        self.pending = self.pending.min(count);
    }

    /// The log probability that `token` follows an evaluated node.
    pub fn log_probability(&self, node: NodeId, token: Token) -> f32 {
        self.log_probability_after(token)(node)
    }

    /// [`Self::log_probability`] for one token, which is cheaper over many nodes.
    pub fn log_probability_after(&self, token: Token) -> impl Fn(NodeId) -> f32 {
        let embedding = self.model.decoder.projection.embedding(token);
        move |node| self.prediction(node).log_probability(&embedding)
    }

    /// The log probability that any token of `class` follows an evaluated node.
    pub fn class_log_probability(&self, node: NodeId, class: TokenClass) -> f32 {
        self.prediction(node).classes[class as usize]
    }

    /// The few likeliest tokens after an evaluated node, with log probabilities, best first.
    pub fn likeliest(&self, node: NodeId) -> &[(Token, f32)] {
        &self.prediction(node).likeliest
    }

    /// The frame of the audio, among `frames`, at which a segment most likely ends after an evaluated node.
    pub fn likeliest_end(&self, node: NodeId, frames: Range<usize>) -> Option<usize> {
        // Neighbouring timestamps are about as likely, so every second one will do.
        let scored =
            frames.rev().step_by(2).map(|frame| (self.log_probability(node, self.time(frame)), frame));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, frame)| frame)
    }

    /// The timestamp of a frame of the audio.
    pub fn time(&self, frame: usize) -> Token {
        self.model.vocabulary.time(self.audio.start + frame)
    }

    /// The model's own log probability that the window holds no speech.
    pub fn no_speech_log_probability(&self) -> f32 {
        self.log_probability(NodeId(0), self.model.vocabulary.no_speech())
    }

    /// For each evaluated node of a path that was spoken within `frames`, the frame at which the token after it starts.
    pub fn start_frames(&self, path: &[NodeId], frames: Range<usize>) -> Vec<usize> {
        let attention = |node: &NodeId| {
            let heads = self.nodes[node.0].attention.chunks(self.audio.len().max(1));
            heads.flat_map(|head| &head[frames.clone()]).copied().collect()
        };
        let starts = alignment::start_frames(&path.iter().map(attention).collect::<Vec<_>>(), frames.len());
        starts.into_iter().map(|start| frames.start + start).collect()
    }

    fn prediction(&self, node: NodeId) -> &Prediction {
        self.nodes[node.0].prediction.as_ref().expect("the node has been evaluated")
    }

    fn push(&mut self, token: Token, parent: Option<NodeId>, wanted: bool) -> NodeId {
        let position = parent.map_or(0, |parent| self.nodes[parent.0].position + 1);
        self.nodes.push(Node { token, parent, position, wanted, prediction: None, attention: Vec::new() });
        NodeId(self.nodes.len() - 1)
    }

    fn run_pass(&mut self, end: usize) {
        let (decoder, width, first) = (&self.model.decoder, self.model.width(), self.pending);
        let mut state = Rows::zeros(0, width);
        for node in &self.nodes[first..end] {
            let mut row = decoder.projection.embedding(node.token);
            add_scaled(&mut row, decoder.positions.row(node.position), 1.0);
            state.push(&row);
        }
        let lineage =
            |index| std::iter::successors(Some(index), |&i: &usize| Some(self.nodes[i].parent?.0)).collect();
        let lineages: Vec<Vec<usize>> = (first..end).map(lineage).collect();

        let nodes = &mut self.nodes[first..end];
        for ((block, frames), cache) in decoder.blocks.iter().zip(&self.frames).zip(&mut self.keys_and_values)
        {
            block.over_tokens.add_to(&mut state, |projected| {
                projected.iter().for_each(|row| cache.push(&row[width..]));
                attend_to_ancestors(projected, &lineages, cache)
            });
            block.over_frames.add_to(&mut state, |queries| {
                frames.attend(queries, &self.log_weights, |head, row, weights| {
                    if block.alignment_heads.contains(&head) {
                        nodes[row].attention.extend_from_slice(&weights[self.audio.clone()]);
                    }
                })
            });
            block.feed_forward.add_to(&mut state);
        }

        let mut wanted = Rows::zeros(0, width);
        state.iter().zip(&*nodes).filter(|(_, node)| node.wanted).for_each(|(row, _)| wanted.push(row));
        let predictions = decoder.projection.predict(&decoder.norm.apply(&wanted));
        for (node, prediction) in nodes.iter_mut().filter(|node| node.wanted).zip(predictions) {
            node.prediction = Some(prediction);
        }
    }
}

/// The tree mask: each query sees only the cache rows in its lineage.
fn attend_to_ancestors(queries: &Rows, lineages: &[Vec<usize>], cache: &Rows) -> Rows {
    let width = cache.width() / 2;
    let mut output = Rows::zeros(queries.count(), width);
    let mut scores = [0.0; MAX_TOKENS];
    vectorized(
        #[inline(always)]
        || {
            for ((query, mixed), lineage) in queries.iter().zip(output.iter_mut()).zip(lineages) {
                let scores = &mut scores[..lineage.len()];
                for head in (0..width).step_by(HEAD_WIDTH) {
                    for (score, &ancestor) in scores.iter_mut().zip(lineage) {
                        *score = SCORE_SCALE
                            * dot(&query[head..][..HEAD_WIDTH], &cache.row(ancestor)[head..][..HEAD_WIDTH]);
                    }
                    softmax(scores);
                    let mut sum = [0.0; HEAD_WIDTH];
                    for (&weight, &ancestor) in scores.iter().zip(lineage) {
                        add_scaled(&mut sum, &cache.row(ancestor)[width + head..][..HEAD_WIDTH], weight);
                    }
                    mixed[head..][..HEAD_WIDTH].copy_from_slice(&sum);
                }
            }
        },
    );
    output
}
