export * from "some-package";
