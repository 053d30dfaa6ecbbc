import{a}from"./chunk-BC2QYGA5.js";import{a as i}from"./chunk-AIYM27DJ.js";import{p as r}from"./chunk-KFDAK6VM.js";import{a as o}from"./chunk-SKR5MNUF.js";var t=e=>e.trim().split(/\s+/).join(" "),s=o.define({keywords:t(`
    all alter and as asc begin between by case clone copy create cross database declare delete desc
    distinct drop else end except exists false from full group having if ilike in inner insert
    intersect into is join lateral left like limit matched materialized merge natural not null on or
    order outer over overwrite partition pivot procedure qualify recursive rename replace right
    schema select set stage stream table temp temporary then to true truncate union unpivot update
    use using values view when where window with
  `),types:t(`
    array bigint boolean char date decimal double float int integer numeric smallint string struct
    text timestamp varchar
  `),builtin:t(`
    avg cast coalesce concat count date_trunc lag lead lower max min nullif rank round row_number
    sum trim unnest upper
  `),identifierQuotes:'"`'}).language;function h({fault:e,...n}){let l=r(()=>e&&[e],[e]);return i(a,{...{label:"SQL",class:"sql-editor",language:s},...n,faults:l,reveal:e})}export{h as a};
