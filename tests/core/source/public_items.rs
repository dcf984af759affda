//! The core's public items are promised for good. docs/development.md says how to record one.

use std::collections::BTreeSet;
use std::{env, fs};

use quote::ToTokens;
use shamble_core::{crowd, grid, maze, navigation, roads};
use syn::{Attribute, Fields, FnArg, ImplItem, Item, ItemEnum, ItemImpl, ItemStruct, Signature};

use crate::modules::{Modules, checkout, is_public, joined};

const SNAPSHOT: &str = "tests/core/source/public_items.txt";

#[test]
fn the_public_items_are_the_ones_promised() {
    let current = describe(&Modules::of_crate("core"));
    let file = checkout().join(SNAPSHOT);
    let text = fs::read_to_string(&file).unwrap_or_default();
    let promised: BTreeSet<String> = text.lines().map(String::from).collect();
    if env::var_os("SHAMBLE_RECORD").is_some() {
        let all = promised.union(&current).map(|line| format!("{line}\n"));
        fs::write(file, all.collect::<String>()).unwrap();
    } else {
        let added: Vec<_> = current.difference(&promised).collect();
        assert!(
            added.is_empty(),
            "additions that are not recorded: {added:#?}"
        );
    }
    let gone: Vec<_> = promised.difference(&current).collect();
    assert!(gone.is_empty(), "these have gone or changed: {gone:#?}");
}

#[test]
fn a_break_changes_a_line_and_an_addition_does_not() {
    let lines = |source: &str| {
        let items = syn::parse_file(source).unwrap().items;
        describe(&Modules([(Vec::new(), items)].into()))
    };
    let keeps = |old: &str, new: &str| lines(old).is_subset(&lines(new));
    let open = "#[non_exhaustive]";
    for (old, new) in [
        ("pub enum E { A }", "pub enum E { A, B }"),
        (
            "pub struct S { pub a: u8 }",
            "pub struct S { pub a: u8, pub b: u8 }",
        ),
    ] {
        assert!(!keeps(old, new), "{new}");
        assert!(
            keeps(&format!("{open} {old}"), &format!("{open} {new}")),
            "{new}"
        );
    }
    assert!(keeps("pub fn f(a: u8) {}", "pub fn f(renamed: u8) {}"));
    for (old, new) in [
        ("pub fn f(a: u8) {}", "pub fn f(a: u16) {}"),
        ("pub fn f() {}", "pub(crate) fn f() {}"),
        (
            "#[derive(Clone, Copy)] pub struct S;",
            "#[derive(Clone)] pub struct S;",
        ),
        (
            "pub struct S; impl S { pub fn f(&self) {} }",
            "pub struct S; impl S { pub fn f(&mut self) {} }",
        ),
        ("pub struct S; impl From<S> for u8 {}", "pub struct S;"),
        ("pub const C: u8 = 1;", "pub const C: u8 = 2;"),
    ] {
        assert!(!keeps(old, new), "{new}");
    }
}

/// The source does not spell these out, so the compiler checks them.
const _: () = {
    const fn moves_between_threads<T: Send>() {}
    const fn is_shared_between_threads<T: Send + Sync>() {}
    moves_between_threads::<crowd::Crowd>();
    moves_between_threads::<navigation::Level>();
    moves_between_threads::<navigation::Agent>();
    moves_between_threads::<navigation::Navigator>();
    is_shared_between_threads::<grid::Grid>();
    is_shared_between_threads::<maze::Maze>();
    is_shared_between_threads::<roads::Town>();
};

/// A line for each thing that a program may rely on, under every path that reaches it.
fn describe(modules: &Modules) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let mut reached = vec![Vec::new()];
    while let Some(path) = reached.pop() {
        let place = modules.declaration(&path);
        let Some(items) = modules.0.get(&place) else {
            let facts = facts_of(modules, &place).into_iter();
            lines.extend(facts.map(|fact| format!("{} {fact}", path.join("::"))));
            continue;
        };
        let declared = items.iter().filter_map(public_name);
        let imports = modules.imports(&place).into_iter();
        let exported = imports
            .filter(|import| import.is_public)
            .map(|import| import.name);
        reached.extend(declared.chain(exported).map(|name| joined(&path, name)));
    }
    lines
}

fn public_name(item: &Item) -> Option<String> {
    let (visibility, name) = match item {
        Item::Mod(item) => (&item.vis, &item.ident),
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Enum(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        Item::Const(item) => (&item.vis, &item.ident),
        Item::Static(item) => (&item.vis, &item.ident),
        Item::Type(item) => (&item.vis, &item.ident),
        Item::Trait(item) => (&item.vis, &item.ident),
        _ => return None,
    };
    is_public(visibility).then(|| name.to_string())
}

fn facts_of(modules: &Modules, place: &[String]) -> Vec<String> {
    let (name, module) = place.split_last().unwrap();
    let is_it = |item: &&Item| public_name(item).as_ref() == Some(name);
    let mut facts = match modules.0[module].iter().find(is_it).unwrap() {
        Item::Struct(item) => struct_facts(item),
        Item::Enum(item) => enum_facts(item),
        Item::Fn(item) => vec![signature(&item.sig)],
        Item::Const(item) => vec![format!("const: {} = {}", text(&item.ty), text(&item.expr))],
        other => panic!("describe items like this one: {}", text(other)),
    };
    for (module, items) in &modules.0 {
        if modules.declaration(&joined(module, name)) == place {
            facts.extend(items.iter().flat_map(|item| match item {
                Item::Impl(block) => impl_facts(block, name),
                _ => Vec::new(),
            }));
        }
    }
    facts
}

fn struct_facts(item: &ItemStruct) -> Vec<String> {
    let public = item.fields.iter().filter(|field| is_public(&field.vis));
    let fields: Vec<_> = public
        .map(|field| format!("{}: {}", text(&field.ident), text(&field.ty)))
        .collect();
    let is_closed = fields.len() == item.fields.len() && !is_non_exhaustive(&item.attrs);
    let head = format!("struct{}", text(&item.generics));
    [
        members(head, "field", fields, is_closed),
        derives(&item.attrs),
    ]
    .concat()
}

fn enum_facts(item: &ItemEnum) -> Vec<String> {
    let variants = item.variants.iter().map(|variant| {
        let mut fields: Fields = variant.fields.clone();
        fields.iter_mut().for_each(|field| field.attrs.clear());
        let value = (variant.discriminant.iter()).map(|(_, value)| format!(" = {}", text(value)));
        format!(
            "{}{}{}",
            variant.ident,
            text(&fields),
            value.collect::<String>()
        )
    });
    let head = format!("enum{}", text(&item.generics));
    let is_closed = !is_non_exhaustive(&item.attrs);
    [
        members(head, "variant", variants.collect(), is_closed),
        derives(&item.attrs),
    ]
    .concat()
}

/// A program may list every member of a closed type, so there one more is a break.
fn members(head: String, noun: &str, members: Vec<String>, is_closed: bool) -> Vec<String> {
    if is_closed {
        return vec![format!("{head} {{ {} }}", members.join(", "))];
    }
    let members = members.iter().map(|member| format!("{noun} {member}"));
    members.chain([head]).collect()
}

fn is_non_exhaustive(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("non_exhaustive"))
}

fn derives(attributes: &[Attribute]) -> Vec<String> {
    let mut facts = Vec::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("derive"))
    {
        let parsed = attribute.parse_nested_meta(|derive| {
            facts.push(format!("impl {}", text(derive.path.segments.last())));
            Ok(())
        });
        parsed.unwrap();
    }
    facts
}

fn impl_facts(block: &ItemImpl, name: &str) -> Vec<String> {
    let implementor = text(&block.self_ty);
    let is_own = implementor.split('<').next() == Some(name);
    if let Some((_, path, _)) = &block.trait_ {
        let implemented = text(path.segments.last());
        return match is_own {
            true => vec![format!("impl {implemented}")],
            false if implemented.contains(&format!("<{name}>")) => {
                vec![format!("impl {implemented} for {implementor}")]
            }
            false => Vec::new(),
        };
    }
    let member = |item: &ImplItem| match item {
        ImplItem::Fn(item) if is_public(&item.vis) => Some(signature(&item.sig)),
        ImplItem::Const(item) if is_public(&item.vis) => {
            Some(format!("const {}: {}", item.ident, text(&item.ty)))
        }
        _ => None,
    };
    block
        .items
        .iter()
        .filter(|_| is_own)
        .filter_map(member)
        .collect()
}

/// Arguments are passed by position, so their names are no part of the promise.
fn signature(signature: &Signature) -> String {
    let arguments = signature.inputs.iter().map(|argument| match argument {
        FnArg::Receiver(receiver) => text(&receiver.ty),
        FnArg::Typed(argument) => text(&argument.ty),
    });
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    let generics = &signature.generics;
    let (constness, name) = (text(signature.constness), &signature.ident);
    let (result, bounds) = (text(&signature.output), text(&generics.where_clause));
    let line = format!(
        "{constness} fn {name}{}({arguments}) {result} {bounds}",
        text(generics)
    );
    line.trim().to_owned()
}

/// The tokens, spaced about as people write them.
fn text(tokens: impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    let tightenings = [
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        ("& ", "&"),
        (" :: ", "::"),
        (" :", ":"),
        (" ,", ","),
        (" ;", ";"),
        (", }", " }"),
    ];
    tightenings
        .iter()
        .fold(spaced, |text, (from, to)| text.replace(from, to))
}
