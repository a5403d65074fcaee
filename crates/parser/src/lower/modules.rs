//! A module's imports and exports.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned};
use swc_ecma_ast::{
    self as js, Decl, DefaultDecl, ExportSpecifier, Ident, ImportPhase, ImportSpecifier, ModuleDecl,
    ModuleExportName, ModuleItem, Prop, PropName, Stmt,
};

use super::hoisting::declared_names;
use super::{Lowered, Lowerer};
use crate::ast::{Import, Module, ModuleRequest, StringId};
use crate::scope::{BindingId, BindingKind};
use crate::syntax::{bytes, start};
use crate::text::is_line_break;

/// The variable behind an `export default` that names none.
pub(super) const DEFAULT_BINDING: &str = "*default*";

/// What a module says of other modules, apart from its code.
#[derive(Default)]
pub(super) struct Links {
    /// Those that declare nothing but imports.
    pub clauses: Vec<ModuleDecl>,
    /// Each exported declaration's name, and whether it is the default.
    declared: Vec<(Ident, bool)>,
    /// Those of the `export`ed `const`s, which may really be `using`.
    constants: Vec<Span>,
}

/// Turns exported declarations into plain ones, and sets the rest of the module syntax aside.
pub(super) fn separate(items: Vec<ModuleItem>) -> (Vec<Stmt>, Links) {
    let mut links = Links::default();
    let unnamed = |span: Span| Ident::new_no_ctxt(DEFAULT_BINDING.into(), span);
    let statements = items.into_iter().filter_map(|item| {
        let (declaration, is_default) = match item {
            ModuleItem::Stmt(statement) => return Some(statement),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => {
                links.constants.extend(export.decl.as_var().map(|variables| variables.span));
                (export.decl, false)
            }
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(js::ExportDefaultDecl { span, decl })) => {
                match decl {
                    DefaultDecl::Fn(js::FnExpr { ident, function }) => (
                        js::FnDecl { ident: ident.unwrap_or(unnamed(span)), declare: false, function }.into(),
                        true,
                    ),
                    DefaultDecl::Class(js::ClassExpr { ident, class }) => (
                        js::ClassDecl { ident: ident.unwrap_or(unnamed(span)), declare: false, class }.into(),
                        true,
                    ),
                    DefaultDecl::TsInterfaceDecl(_) => return None,
                }
            }
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(js::ExportDefaultExpr { span, expr })) => {
                let declarator =
                    js::VarDeclarator { span, name: unnamed(span).into(), init: Some(expr), definite: false };
                let kind = js::VarDeclKind::Const;
                (Decl::from(js::VarDecl { span, kind, decls: vec![declarator], ..Default::default() }), true)
            }
            ModuleItem::ModuleDecl(clause) => {
                links.clauses.push(clause);
                return None;
            }
        };
        declared_names(&declaration, &mut |name| links.declared.push((name.clone(), is_default)));
        Some(Stmt::Decl(declaration))
    });
    (statements.collect(), links)
}

type Requests = FxHashMap<(StringId, Vec<(StringId, StringId)>), u32>;

impl Lowerer<'_> {
    fn module(&mut self) -> &mut Module {
        self.script.module.get_or_insert_default()
    }

    fn export_name(&self, name: &ModuleExportName) -> Lowered<StringId> {
        let id = match name {
            ModuleExportName::Ident(name) => self.intern(&name.sym),
            ModuleExportName::Str(name) => self.string_value(name)?,
        };
        if String::from_utf16(&self.strings.borrow().list[id.index()]).is_err() {
            return self.error(name.span(), "Invalid module export name: contains unpaired surrogate");
        }
        Ok(id)
    }

    fn attribute(&self, attribute: &js::PropOrSpread) -> Lowered<(StringId, StringId)> {
        if let Some(Prop::KeyValue(js::KeyValueProp { key, value })) =
            attribute.as_prop().map(|property| &**property)
            && let js::Expr::Lit(js::Lit::Str(value)) = &**value
        {
            match key {
                PropName::Ident(key) => return Ok((self.intern(&key.sym), self.string_value(value)?)),
                PropName::Str(key) => return Ok((self.string_value(key)?, self.string_value(value)?)),
                _ => {}
            }
        }
        self.error(attribute.span(), "An import attribute must be a name and a string")
    }

    fn request(
        &mut self,
        source: &js::Str,
        with: Option<&js::ObjectLit>,
        known: &mut Requests,
    ) -> Lowered<u32> {
        let end = bytes(source.span).end;
        if with.is_some() && !self.text_after(end).starts_with("with") {
            return self.unexpected(end);
        }
        let mut attributes = Vec::new();
        let mut keys = FxHashSet::default();
        for attribute in with.iter().flat_map(|with| &with.props) {
            let (key, value) = self.attribute(attribute)?;
            if !keys.insert(key) {
                return self.error(
                    attribute.span(),
                    format!("Import attributes has duplicate key '{}'", self.spelling(key)),
                );
            }
            attributes.push((key, value));
        }
        let specifier = self.string_value(source)?;
        let mut sorted = attributes.clone();
        sorted.sort_unstable();
        let requests = &mut self.module().requests;
        Ok(*known.entry((specifier, sorted)).or_insert_with(|| {
            requests.push(ModuleRequest { specifier, attributes });
            requests.len() as u32 - 1
        }))
    }

    /// Declares the imports, and notes all that is asked of other modules.
    pub(super) fn link_imports(&mut self, links: &Links) -> Lowered<()> {
        self.module();
        let mut known = Requests::default();
        for clause in &links.clauses {
            self.check_semicolon(clause.span())?;
            match clause {
                ModuleDecl::Import(import) if import.phase != ImportPhase::Evaluation => {
                    return self.error(import.span, "import defer and import source are not supported");
                }
                ModuleDecl::Import(import) => {
                    let request = self.request(&import.src, import.with.as_deref(), &mut known)?;
                    import.specifiers.iter().try_for_each(|specifier| self.import(specifier, request))?;
                }
                ModuleDecl::ExportAll(export) => {
                    let request = self.request(&export.src, export.with.as_deref(), &mut known)?;
                    self.module().star_exports.push(request);
                }
                ModuleDecl::ExportNamed(js::NamedExport { src: Some(source), with, specifiers, .. }) => {
                    let request = self.request(source, with.as_deref(), &mut known)?;
                    for specifier in specifiers {
                        let (original, exported) = self.export_specifier(specifier)?;
                        let name = original.map(|name| self.export_name(name)).transpose()?;
                        let export = (
                            self.export_name(exported)?,
                            Import { request, name, position: start(specifier.span()) },
                        );
                        self.module().indirect_exports.push(export);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// swc lets anything follow `export {}` on its line.
    fn check_semicolon(&self, clause: Span) -> Lowered<()> {
        let end = bytes(clause).end;
        let (rest, next) = (&self.source.text[end as usize..], self.text_after(end));
        let ends_line = next.is_empty() || rest[..rest.len() - next.len()].contains(is_line_break);
        if ends_line || self.text(clause).ends_with(';') || next.starts_with(';') {
            Ok(())
        } else {
            self.unexpected(end)
        }
    }

    fn import(&mut self, specifier: &ImportSpecifier, request: u32) -> Lowered<()> {
        let name = match specifier {
            ImportSpecifier::Named(js::ImportNamedSpecifier { imported: Some(name), .. }) => {
                Some(self.export_name(name)?)
            }
            ImportSpecifier::Named(named) => Some(self.intern(&named.local.sym)),
            ImportSpecifier::Default(_) => Some(self.intern("default")),
            ImportSpecifier::Namespace(_) => None,
        };
        let imports = &mut self.module().imports;
        imports.push(Import { request, name, position: start(specifier.span()) });
        let kind = BindingKind::Import(imports.len() as u32 - 1);
        self.declare_lexical(specifier.local(), kind, 0).map(drop)
    }

    /// The name that is exported, or `None` for a namespace, and the name that it is given.
    fn export_specifier<'s>(
        &self,
        specifier: &'s ExportSpecifier,
    ) -> Lowered<(Option<&'s ModuleExportName>, &'s ModuleExportName)> {
        match specifier {
            ExportSpecifier::Named(named) => {
                Ok((Some(&named.orig), named.exported.as_ref().unwrap_or(&named.orig)))
            }
            ExportSpecifier::Namespace(namespace) => Ok((None, &namespace.name)),
            ExportSpecifier::Default(default) => self.unexpected(start(default.exported.span)),
        }
    }

    /// Checks the exports, and gives those that are the module's own variables.
    pub(super) fn link_exports(&mut self, links: &Links) -> Lowered<Vec<(StringId, BindingId)>> {
        if let Some(&using) = links.constants.iter().find(|&&span| self.text(span).starts_with(['u', 'a'])) {
            return self.unexpected(start(using));
        }
        // Each exported name, where it is written, and the variable if it comes from this module.
        let mut all = Vec::new();
        for (name, is_default) in &links.declared {
            all.push((self.intern(if *is_default { "default" } else { &name.sym }), name.span, Some(name)));
        }
        for export in links.clauses.iter().filter_map(ModuleDecl::as_export_named) {
            for specifier in &export.specifiers {
                let (original, exported) = self.export_specifier(specifier)?;
                let local = match original {
                    _ if export.src.is_some() => None,
                    Some(ModuleExportName::Ident(local)) => Some(local),
                    _ => {
                        return self
                            .error(specifier.span(), "Invalid module export name without 'from' clause");
                    }
                };
                all.push((self.export_name(exported)?, exported.span(), local));
            }
        }
        let (mut seen, mut own) = (FxHashSet::default(), Vec::new());
        for (name, span, local) in all {
            if !seen.insert(name) {
                return self.error(span, format!("Duplicate export of '{}'", self.spelling(name)));
            }
            let Some(local) = local else { continue };
            let Some(binding) = self.scopes.find(self.identifier(local)?) else {
                return self.error(local.span, format!("Export '{}' is not defined in module", local.sym));
            };
            if let BindingKind::Import(index) = self.scopes[binding].kind {
                let module = self.module();
                module.indirect_exports.push((name, module.imports[index as usize]));
            } else {
                self.scopes[binding].shared = true;
                own.push((name, binding));
            }
        }
        Ok(own)
    }
}
