pub struct SecretBox<T: ?Sized>(Box<T>);

pub type SecretString = SecretBox<str>;
