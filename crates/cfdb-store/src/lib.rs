//! Loads facts into LadybugDB, then vets and runs Cypher on them.
