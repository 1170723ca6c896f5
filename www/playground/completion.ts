/** Completes keys and values from the scene's JSON Schema. */

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import json from "../generated/scene.schema.json";

interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  const?: unknown;
  enum?: unknown[];
  description?: string;
}

const root = json as unknown as Schema;

/** A schema, and all that it refers to or offers as choices. */
function variants(schema: Schema | undefined): Schema[] {
  if (!schema) return [];
  const referred = schema.$ref ? root.$defs?.[schema.$ref.replace("#/$defs/", "")] : undefined;
  return [schema, ...[referred, ...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].flatMap(variants)];
}

export function keyOf(state: EditorState, property: SyntaxNode): string {
  const name = property.getChild("PropertyName");
  return name ? state.sliceDoc(name.from + 1, name.to - 1) : "";
}

/** What may stand directly inside a node. */
function schemasIn(state: EditorState, node: SyntaxNode | null): Schema[] {
  if (!node) return variants(root);
  const outer = schemasIn(state, node.parent);
  if (node.name === "Property") return outer.flatMap((schema) => variants(schema.properties?.[keyOf(state, node)]));
  return node.name === "Array" ? outer.flatMap((schema) => variants(schema.items)) : outer;
}

export function complete(context: CompletionContext): CompletionResult | null {
  const { state } = context;
  const typed = context.matchBefore(/"\w*|\w+/);
  if (!typed && !context.explicit) return null;
  const from = typed?.from ?? context.pos;
  const to =
    context.pos + (typed?.text.startsWith('"') && state.sliceDoc(context.pos, context.pos + 1) === '"' ? 1 : 0);

  // What is being typed may not parse yet, so its place is judged from the punctuation before it.
  const before = state.sliceDoc(0, from).trimEnd();
  if (!/[{[,:]$/.test(before)) return null;
  let parent: SyntaxNode | null = syntaxTree(state).resolveInner(before.length, -1);
  while (parent && !["Object", "Array", "Property"].includes(parent.name)) parent = parent.parent;
  const schemas = schemasIn(state, parent);

  const option = (text: unknown, info: string | undefined, suffix: string): Completion => {
    const label = JSON.stringify(text);
    const insert = label + suffix;
    return {
      label,
      displayLabel: String(text),
      info,
      apply: (view, _, start, end) =>
        view.dispatch({
          changes: { from: start, to: end + to - context.pos, insert },
          selection: { anchor: start + insert.length },
        }),
    };
  };
  if (parent?.name === "Object") {
    const present = new Set(
      parent
        .getChildren("Property")
        .filter((property) => property.from !== from)
        .map((property) => keyOf(state, property)),
    );
    const keys = schemas
      .flatMap((schema) => Object.entries(schema.properties ?? {}))
      .filter(([key]) => !present.has(key));
    return { from, options: keys.map(([key, schema]) => option(key, schema.description, ": ")) };
  }
  const values = (schema: Schema) =>
    [schema.const, ...(schema.enum ?? [])].filter((value) => typeof value === "string");
  return {
    from,
    options: schemas.flatMap((schema) => values(schema).map((value) => option(value, schema.description, ""))),
  };
}
