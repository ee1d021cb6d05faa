import * as z from "zod";
import { refusal } from "./answers.js";
import { ABOUT } from "./openenv.js";
import type { Route } from "./route.js";

function schemaOf(type: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema, ...schema } = z.toJSONSchema(type, { io });
  return schema;
}

const json = (type: z.ZodType, io: "input" | "output") => ({
  "application/json": { schema: schemaOf(type, io) },
});

function operation({ method, path, summary, input, output, open }: Route): object {
  const parameters = Object.entries(schemaOf(input, "input").properties ?? {}).map(([name, schema]) => {
    const required = path.includes(`{${name}}`);
    return { name, in: required ? "path" : "query", required, schema };
  });
  return {
    summary,
    operationId: method.toLowerCase() + path.replaceAll(/\W+(\w?)/g, (_, next: string) => next.toUpperCase()),
    ...(open && { security: [] }),
    ...(method === "GET"
      ? { parameters }
      : { requestBody: { required: true, content: json(input, "input") } }),
    responses: {
      200: { description: "Done.", content: json(output, "output") },
      default: { $ref: "#/components/responses/Refusal" },
    },
  };
}

export function openApiDocument(routes: Route[]): Record<string, unknown> {
  const paths = routes.map((route) => [route.path, { [route.method.toLowerCase()]: operation(route) }]);
  return {
    openapi: "3.1.0",
    info: {
      title: ABOUT.name,
      description: `${ABOUT.description} OpenEnv's WebSocket is at /ws.`,
      version: "1.0.0",
    },
    security: [{ bearer: [] }, { query: [] }],
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        query: { type: "apiKey", in: "query", name: "token" },
      },
      responses: {
        Refusal: {
          description: "The message names the field or the limit.",
          content: json(refusal, "output"),
        },
      },
    },
  };
}
