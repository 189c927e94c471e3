import * as z from 'zod';
import { type HubRoute, ROUTES } from '../../client/hub/routes.ts';
import { hubError } from '../../client/hub/views.ts';
import { VERSION } from '../../platform/paths.ts';

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function operationOf(method: string, { about, access, role, request, response, streams }: HubRoute): object {
  const input = schemaOf(request, 'input');
  const parameters = Object.entries(input.properties ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    required: input.required?.includes(name) ?? false,
    schema,
  }));
  // Replies may gain fields, so they are described as open objects.
  const content = (schema: z.ZodType, type = 'application/json'): object => ({
    [type]: { schema: schemaOf(schema, 'input') },
  });
  return {
    summary: about,
    description: `Access: ${access}${role ? `, as at least a ${role} of the project` : ''}.`,
    security: access === 'anyone' ? [] : [{ token: [] }],
    ...(method === 'GET' ? { parameters } : { requestBody: { required: true, content: content(request) } }),
    responses: {
      200: {
        description: streams ? 'Each `data:` line is one of these.' : 'Done.',
        content: content(response, streams && 'text/event-stream'),
      },
      default: { description: 'Refused or failed.', content: content(hubError) },
    },
  };
}

export function openApi(url: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, route] of Object.entries(ROUTES)) {
    const [method = '', path = ''] = name.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(method, route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'agency-hold hub', version: VERSION },
    servers: [{ url }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}
