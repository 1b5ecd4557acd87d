//! Extracts small workspaces and checks their facts.

mod layers;
