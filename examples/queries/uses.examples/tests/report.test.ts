import { forTests } from "../src/report"; // cfdb:match(importers)

vi.mock("../src/digest"); // cfdb:match(rename-sweep)

it("reports", () => {
  forTests();
  expect({ project_id: 1 }); // cfdb:match(fixture-uses) cfdb:no-match(string-literal-uses)
});
