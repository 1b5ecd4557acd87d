//! A signature that stays packed until it is read. A run reads few of those that a stored unit has.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::Bytes;

use crate::syntax::Name;
use crate::syntax::signature::Signature;

#[derive(Debug, Clone, Default)]
pub(crate) struct LazySignature {
    /// These two are all that the filing of impls needs, which goes through every one.
    path_name: Name,
    denies: bool,
    /// The signature and the positions in it; empty if it has never been packed.
    packed: Box<[u8]>,
    unpacked: OnceLock<Arc<Signature>>,
}

impl LazySignature {
    /// The last segment of the first of [`Signature::paths`]; `""` if there is none.
    pub fn path_name(&self) -> &str {
        &self.path_name
    }

    /// [`Signature::is_negative`].
    pub fn is_negative(&self) -> bool {
        self.denies
    }

    pub fn shared(&self) -> &Arc<Signature> {
        self.unpacked.get_or_init(|| {
            let (mut signature, positions): (Signature, Vec<u32>) =
                postcard::from_bytes(&self.packed).unwrap_or_default();
            let mut positions = positions.into_iter();
            signature.visit_positions(&mut |position| *position = positions.next().unwrap_or_default());
            signature.into()
        })
    }

    /// Frees the unpacked form. The positions are lost, so this is not for the workspace's definitions.
    pub fn pack(&mut self) {
        self.packed = postcard::to_stdvec(&(&**self, &[0_u32; 0][..])).unwrap_or_default().into();
        self.unpacked.take();
    }
}

impl From<Arc<Signature>> for LazySignature {
    fn from(signature: Arc<Signature>) -> Self {
        let path_name = signature.paths.first().map_or("", |path| path.name()).into();
        Self { path_name, denies: signature.is_negative, packed: Box::default(), unpacked: signature.into() }
    }
}

impl Deref for LazySignature {
    type Target = Signature;

    fn deref(&self) -> &Signature {
        self.shared()
    }
}

impl Serialize for LazySignature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.packed.is_empty() {
            return (&self.path_name, self.denies, Bytes::new(&self.packed)).serialize(serializer);
        }
        let (mut signature, mut positions) = (Signature::clone(self), Vec::<u32>::new());
        signature.visit_positions(&mut |position| positions.push(*position));
        let packed = postcard::to_stdvec(&(signature, positions)).map_err(serde::ser::Error::custom)?;
        (&self.path_name, self.denies, Bytes::new(&packed)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LazySignature {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (path_name, denies, packed) = <(Name, bool, &[u8])>::deserialize(deserializer)?;
        Ok(Self { path_name, denies, packed: packed.into(), unpacked: OnceLock::new() })
    }
}
