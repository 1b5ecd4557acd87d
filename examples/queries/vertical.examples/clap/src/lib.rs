//! Stands in for the command-line parser, so that the examples need no download.

use proc_macro::TokenStream;

#[proc_macro_derive(Parser, attributes(arg, command))]
pub fn parser(_: TokenStream) -> TokenStream {
    TokenStream::new()
}
