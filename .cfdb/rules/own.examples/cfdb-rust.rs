//! Only its manifest matters here.
