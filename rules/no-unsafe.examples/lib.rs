pub struct Handle(*const u8);

unsafe impl Send for Handle {} // cfdb:match

pub unsafe fn trust() {} // cfdb:match

pub fn read(handle: &Handle) -> u8 {
    let _word = "unsafe { }"; // cfdb:no-match
    unsafe { *handle.0 } // cfdb:match
}

#[test]
fn trusts() {
    unsafe { trust() } // cfdb:no-match
}
