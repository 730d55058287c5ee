//! `verify`, `search` and `evaluate search` on users' files, through the real binary and the real model.

#![cfg(test)]

mod audio;
mod calibration;
mod corpora;
mod output;
mod recognisers;
mod search;
mod workshop;
