//! What GORM reads and writes.

use cfdb_core::Facts;
use cfdb_core::language::{Code, Language, SourceText};

use crate::support::Workspace;

#[test]
fn chains_of_calls_give_tables_and_columns() {
    let workspace = Workspace::new(
        r#"
//- go.mod
module m
require gorm.io/gorm v0.0.0
//- model/model.go
package model
import "gorm.io/gorm"
type Person struct {
    gorm.Model
    HTTPHome string `gorm:"column:home;size:20"`
    Orders []Order
    Secret string `gorm:"-"`
}
type Order struct{ PersonID, TotalCents int }
const sales = "sales"
func (Order) TableName() string { return sales }
type OrderCategory struct{ Name string }
var DB *gorm.DB
//- a.go
package m
import ("context"; "gorm.io/gorm"; . "m/model")
func recent(db *gorm.DB) *gorm.DB { return db }
func f(ctx context.Context, people []Person, order Order, name string) {
    DB.Where("home = ?", name).Preload("Orders").Find(&people) // read people.* read people.home read sales.*
    query := DB.Model(&order)
    query.Update("total_cents", 1) // write sales.total_cents
    query.Updates(Order{PersonID: 1}) // write sales.person_id
    query.Count(nil) // read sales.
    DB.Transaction(func(tx *gorm.DB) error { return tx.Create(&OrderCategory{}).Error }) // write order_categories.*
    DB.Table("audit").Delete(nil) // write audit.*
    DB.Table(name).Find(nil) // read .*
    gorm.G[Order](DB).Select("person_id").First(ctx) // read sales.person_id
    recent(query).Joins("LEFT JOIN people ON 1").Count(nil) // read people.* read sales.
    DB.Raw("SELECT 1").Scan(&order) //
}
"#,
    );
    let files = Vec::from_iter(
        workspace
            .sample
            .files
            .iter()
            .filter(|(path, _)| path.ends_with(".go"))
            .map(|(path, text)| SourceText { path, text }),
    );
    let database = cfdb_go::Go.database(&Code {
        facts: &Facts::default(),
        files: &files,
        schemas: &[],
        sources: &workspace.sources(),
    });
    for (number, line) in (1..).zip(files[0].text.lines()) {
        let own = database.accesses.iter().filter(|it| it.place.line == number);
        let mut found =
            Vec::from_iter(own.map(|it| {
                format!("{} {}.{}", if it.is_write { "write" } else { "read" }, it.table, it.column)
            }));
        found.sort();
        assert_eq!(
            found.join(" "),
            line.split_once("//").map_or("", |(_, expected)| expected.trim()),
            "{line}"
        );
    }
    let people = database.tables.iter().find(|(table, _)| table == "people").unwrap();
    assert_eq!(people.1, ["id", "created_at", "updated_at", "deleted_at", "home"]);
}
