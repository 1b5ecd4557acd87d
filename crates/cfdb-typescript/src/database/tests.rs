use std::collections::BTreeSet;

use cfdb_core::language::{Code, Database, SourceText, Statement};
use cfdb_core::{Facts, Sources};

/// `//- path` starts a file. A line has exactly the accesses after its `// =>`: `r:` or `w:`, the table and
/// the column, and `?` after a guess.
#[track_caller]
fn check(fixture: &str) -> Database {
    let all =
        fixture.split("//- ").filter_map(|file| file.split_once('\n')).filter(|(path, _)| !path.is_empty());
    let (schemas, files): (Vec<_>, Vec<_>) =
        all.map(|(path, text)| SourceText { path, text }).partition(|it| it.path.ends_with(".prisma"));
    let (facts, sources) = (Facts::default(), Sources::new("/app", Vec::new()));
    let database = super::read(&Code { facts: &facts, files: &files, schemas: &schemas, sources: &sources });
    let mut wrong = Vec::new();
    for file in &files {
        for (line, number) in file.text.lines().zip(1..) {
            let here =
                database.accesses.iter().filter(|it| it.place.file == file.path && it.place.line == number);
            let found = BTreeSet::from_iter(here.map(|it| {
                let (kind, doubt) = (if it.is_write { "w" } else { "r" }, if it.is_guess { "?" } else { "" });
                format!("{kind}:{}.{}{doubt}", it.table, it.column).to_lowercase()
            }));
            let expected = line.split_once("// =>").map_or("", |(_, it)| it).split_whitespace();
            wrong.extend(
                (found != expected.map(str::to_owned).collect())
                    .then(|| format!("{line}\n    found {found:?}")),
            );
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    database
}

fn tables(database: &Database) -> Vec<String> {
    database.tables.iter().map(|(table, columns)| format!("{table}: {}", columns.join(" "))).collect()
}

#[test]
fn prisma() {
    let database = check(
        r#"//- prisma/schema.prisma
model TeamUser { // a "remark"
  id     String @id @map("team_user_id")
  site   String @default("https://a") @map(name: "home")
  posts  Post[]
  @@map("team_user")
}
model Post {
  title    String
  changed  DateTime @updatedAt
  authorId String @map("author_id")
  author   TeamUser @relation(fields: [authorId], references: [id])
}
//- a.ts
const fields = { site: true };
export async function f(db, api, data, model) {
  await db.teamUser.update({ where: { id }, data: { site: "x" } }); // => r:team_user.team_user_id w:team_user.home
  await db.teamUser.create({ data }); // => w:team_user.*?
  await db.teamUser.deleteMany(); // => w:team_user.*
  await db.post.create({ data: { author: { connect: { id } } } }); // => w:post.author_id w:post.changed
  await db.teamUser.update({ data: { site, posts: { deleteMany: {} } } }); // => w:team_user.home w:post.*
  db.post.findMany({ where: { OR: [{ title }] }, select: { author: { select: fields } } }); // => r:post.title r:team_user.home
  db.post.findFirst({ include: { author: true } }); // => r:post.* r:team_user.*
  this.prisma.post.count(); // => r:post.
  db[model].findMany(); // => r:.*?
  api.post.create({ title });
}"#,
    );
    assert_eq!(tables(&database), ["Post: author_id changed title", "team_user: team_user_id home"]);
    check(
        "//- a.ts
import { PrismaClient } from '@prisma/client';
const p = new PrismaClient();
p.pet.update({ where: { id: 1 }, data: { nick: 'x' } }); // => r:pet.id? w:pet.nick?
other.pet.update({ data: { nick: 'x' } });",
    );
}

#[test]
fn kysely() {
    check(
        "//- types.ts
import { Kysely, CamelCasePlugin } from 'kysely';
interface Pages { slugId: string; spaceId: string }
interface Base { pages: Pages }
interface DB extends Base { spaceMembers: { id: string; userId: string } }
export const db: Kysely<DB> = make({ plugins: [new CamelCasePlugin()] });
//- repo.ts
class Repo {
  fields = ['slugId'];
  f(row, name) {
    let query = this.db.selectFrom('pages as p')
      .select(this.fields) // => r:pages.slug_id
      .innerJoin('spaceMembers', 'spaceMembers.id', 'p.spaceId'); // => r:space_members.id r:pages.space_id
    query = query.where((eb) => eb.or([eb('userId', '=', 1)])); // => r:space_members.user_id
    query.selectAll('p'); // => r:pages.*
    db.updateTable('pages').set({ ...row, slugId: 1 }); // => w:pages.*? w:pages.slug_id
    db.updateTable('pages').set('spaceId', 1).returningAll(); // => w:pages.space_id r:pages.*
    db.insertInto('spaceMembers') // => w:space_members.user_id w:space_members.id
      .values(row.map((userId) => ({ userId })))
      .onConflict((oc) => oc.columns(['other']).doUpdateSet({ id: 1 }));
    db.deleteFrom(name); // => w:.*
    db.with('recent', (q) => q.selectFrom('pages')).selectFrom('recent').selectAll(); // => r:pages.
  }
}",
    );
}

#[test]
fn drizzle() {
    let database = check(
        "//- db/schema.ts
import { pgTable as table, pgTableCreator, relations } from 'drizzle-orm/pg-core';
const create = pgTableCreator((name) => `app_${name}`);
const stamps = { createdAt: timestamp().notNull() };
export const users = table('people', { id: serial('person_id').primaryKey(), ...stamps });
export const posts = create('post', (d) => ({ authorId: d.integer().references(() => users.id) }));
export const links = relations(users, ({ many }) => ({ posts: many(posts) }));
export const db = drizzle(url, { casing: 'snake_case' });
//- a.ts
import { users as u } from '@/db';
import * as schema from './db/schema.js';
db.select().from(u).where(eq(u.id, 1)); // => r:people.* r:people.person_id
db.select({ n: count() }).from(schema.posts); // => r:app_post.
db.insert(schema.posts).values([{ authorId }]).returning(); // => w:app_post.author_id r:app_post.*
db.update(u).set({ createdAt: now }); // => w:people.created_at
db.delete(u); // => w:people.*
db.query.users.findMany({ columns: { id: true }, with: { posts: true } }); // => r:people.person_id r:app_post.*
db.query.posts.findFirst({ where: (p, { eq }) => eq(p.authorId, 1) }); // => r:app_post.* r:app_post.author_id
function shadowed(u) { cache.delete(u); return u.id; }",
    );
    assert_eq!(tables(&database), ["people: created_at person_id", "app_post: author_id"]);
}

#[test]
fn typeorm() {
    let database = check(
        "//- entities.ts
import { Entity, Column } from 'typeorm';
abstract class Base { @PrimaryGeneratedColumn() id: number; @DeleteDateColumn({ name: 'gone' }) deletedAt: Date; }
@Entity('people')
export class User extends Base { @Column('text', { name: 'full_name' }) name: string; @OneToMany(() => BlogPost) posts; }
@Entity()
export class BlogPost { @Column() title: string; @ManyToOne(() => User) author: User; }
//- service.ts
import { User, BlogPost } from './entities';
class Service {
  constructor(@InjectRepository(User) private users, private posts: Repository<BlogPost>) {}
  f(manager, row: User) {
    this.users.find({ where: { name }, relations: ['posts'] }); // => r:people.* r:people.full_name r:blog_post.*
    this.posts.update({ title }, { author }); // => r:blog_post.title w:blog_post.authorid
    source.getRepository(User).softDelete(1); // => w:people.gone
    manager.delete(BlogPost, 1); // => w:blog_post.*
    manager.save(row); // => w:people.*?
    User.countBy({ id }); // => r:people. r:people.id
    this.users.createQueryBuilder('u')
      .leftJoinAndSelect('u.posts', 'p') // => r:blog_post.*
      .where('p.title = :name') // => r:blog_post.title
      .getMany(); // => r:people.*
    source.createQueryBuilder().update(User).set({ name }); // => w:people.full_name
    list.find(name);
  }
}",
    );
    assert_eq!(tables(&database), ["people: gone id full_name", "blog_post: authorId title"]);
}

#[test]
fn imported_files_and_endless_values() {
    let database = check(
        "//- src/a.ts
import query from '../sql/q.sql?raw';
import 'kysely';
const a = { ...b }, b = { ...a }, c = c.d, e = e.f();
db.updateTable('t').set(a).where(c).where(e); // => w:t.*?",
    );
    assert_eq!(database.statements[0].1, Statement::File("sql/q.sql".to_owned()));
}
